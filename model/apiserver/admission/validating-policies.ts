// ValidatingAdmissionPolicy. Upstream: apiserver/pkg/admission/plugin/policy/validating.
// Leaves out warnings and audits, and requests to the scale, binding and eviction subresources.
import { expressionOf, messageOf, type Evaluation } from '../../cel/expression.ts';
import {
  type AdmissionPolicy,
  type MatchResources,
  type NamedExpression,
  type NamedRule,
  POLICY,
  POLICY_BINDING,
  type PolicyBinding,
  type PolicySpec,
} from '../../objects/admission-policy.ts';
import { kindOf } from '../../objects/kinds.ts';
import { type ApiObject, keyOf, makeKey } from '../../objects/meta.ts';
import { matchesSelector } from '../../objects/selectors.ts';
import { failure } from '../requests.ts';
import { servedKind } from '../served-kinds.ts';
import { getObject, listObjects, type Store } from '../store.ts';
import { objectInCel, requestVariables } from './cel-variables.ts';
import { type AdmissionPlugin, deny } from './plugin.ts';
import { type Admitted, matchOf } from './webhook-match.ts';

type Denial = Readonly<{ message: string; reason?: string | undefined }>;

const CODES: Readonly<Record<string, number>> = {
  Unauthorized: 401,
  Forbidden: 403,
  RequestEntityTooLarge: 413,
  Invalid: 422,
};

/** A binding without rules narrows nothing. A match that rests on an assumed namespace's labels does not count. */
function matches(store: Store, resources: MatchResources = {}, admitted: Admitted): boolean {
  const { resourceRules, excludeResourceRules = [], ...selectors } = resources;
  const fits = (rules: readonly NamedRule[], others: MatchResources): boolean => {
    const named = rules.filter(
      ({ resourceNames }) => !resourceNames?.length || resourceNames.includes(admitted.object.metadata.name),
    );
    return matchOf(store, { ...others, name: POLICY, rules: named }, admitted) === 'yes';
  };
  const any = { operations: ['*'], apiGroups: ['*'], apiVersions: ['*'], resources: ['*/*'] };
  return (
    fits(resourceRules?.length ? resourceRules : [any], selectors) &&
    !fits(excludeResourceRules, { matchPolicy: selectors.matchPolicy })
  );
}

/** One evaluation for each, or what is wrong with the binding. */
function paramsOf(
  store: Store,
  { paramKind }: PolicySpec,
  { spec: { paramRef } }: PolicyBinding,
  object: ApiObject,
): (ApiObject | null)[] | string {
  if (!paramKind || !paramRef) return [null];
  const kind = kindOf(paramKind);
  const info = servedKind(store, kind);
  const namespace = info?.namespaced === false ? undefined : paramRef.namespace || object.metadata.namespace;
  const { name, selector = {}, parameterNotFoundAction } = paramRef;
  const found = listObjects(store, kind).filter((each) =>
    name
      ? keyOf(each) === makeKey(namespace, name)
      : each.metadata.namespace === namespace && matchesSelector(selector, each.metadata.labels),
  );
  if (found.length > 0 || parameterNotFoundAction === 'Allow') return found;
  return 'failed to configure binding: no params found for policy binding with `Deny` parameterNotFoundAction';
}

/** Evaluates an expression after the policy's variables that it reads. One that fails is absent, and so fails its reader. */
function evaluator(
  definitions: readonly NamedExpression[],
  scope: Record<string, unknown>,
): (source: string) => Evaluation {
  const values = new Map<string, unknown>();
  const evaluations = new Map<string, Evaluation>();
  scope.variables = values;
  const evaluate = (source: string, visible = definitions): Evaluation => {
    const expression = expressionOf(source);
    for (const [index, { name, expression: definition }] of visible.entries()) {
      if (!expression.reads.has(`variables.${name}`)) continue;
      const outcome = evaluations.get(name) ?? evaluate(definition, visible.slice(0, index));
      evaluations.set(name, outcome);
      if (outcome.unknown) return outcome;
      if (!outcome.error) values.set(name, outcome.value);
    }
    return expression.evaluate(scope);
  };
  return evaluate;
}

function denialOf(spec: PolicySpec, scope: Record<string, unknown>): Denial | undefined {
  const evaluate = evaluator(spec.variables ?? [], scope);
  const failed = (source: string, error: string): Denial | undefined =>
    spec.failurePolicy === 'Ignore' ? undefined : { message: `expression '${source}' resulted in error: ${error}` };
  const conditions = (spec.matchConditions ?? []).map(({ expression }) => ({ expression, ...evaluate(expression) }));
  if (conditions.some(({ value, unknown }) => value === false || unknown)) return undefined;
  for (const { expression, error } of conditions) if (error) return failed(expression, error);
  for (const validation of spec.validations ?? []) {
    const { expression, messageExpression, reason } = validation;
    const { value, error } = evaluate(expression);
    const broken = error && failed(expression, error);
    if (broken) return broken;
    if (value !== false) continue;
    if (messageExpression) evaluate(messageExpression);
    return { message: messageOf(validation, scope) || `failed expression: ${expression.trim()}`, reason };
  }
  return undefined;
}

export const validatingPolicies: AdmissionPlugin = {
  name: POLICY,
  kinds: 'all',
  verbs: ['create', 'update', 'delete'],
  subresources: ['status', 'resize'],
  needs: POLICY_BINDING,
  validate(object, previous, { store }, attempt) {
    const admitted = { attempt, object, previous };
    const info = servedKind(store, attempt.kind);
    for (const binding of listObjects(store, POLICY_BINDING) as PolicyBinding[]) {
      const { policyName = '', validationActions, matchResources } = binding.spec;
      const policy = getObject(store, POLICY, policyName) as AdmissionPolicy | undefined;
      if (!info || !policy || !validationActions?.includes('Deny')) continue;
      const { spec } = policy;
      if (!matches(store, spec.matchConstraints, admitted) || !matches(store, matchResources, admitted)) continue;
      const params = paramsOf(store, spec, binding, object);
      const variables = requestVariables(store, attempt, info, object, previous);
      const denials =
        typeof params === 'string'
          ? [spec.failurePolicy === 'Ignore' ? undefined : { message: params }]
          : params.map((each) => denialOf(spec, { ...variables, params: each && objectInCel(each) }));
      const denial: Denial | undefined = denials.find(Boolean);
      if (!denial) continue;
      const { message, reason = 'Invalid' } = denial;
      const cause = `${POLICY} '${policyName}' with binding '${binding.metadata.name}' denied request: ${message}`;
      return failure(CODES[reason] ?? 422, reason, deny(attempt.kind, object, cause).message);
    }
    return undefined;
  },
};
