// A value against the CEL rules of its schema. Upstream: apiextensions-apiserver/pkg/apiserver/schema/cel.
import { expressionOf, messageOf } from '../../cel/expression.ts';
import { cel } from '../../cel/libraries.ts';
import { toCel } from '../../cel/values.ts';
import { all, at, type Errors, fail, NONE, type Path } from '../../kinds/validation/errors.ts';
import { innerSchemas, type Schema, type SchemaRule } from '../../objects/definitions.ts';
import { isRecord } from '../../objects/edit.ts';
import { deepEqual } from '../../objects/equality.ts';
import { memoize } from '../../objects/memo.ts';
import { elementOf, layoutOf } from '../apply/layout.ts';
import { ownField } from '../patch/merge.ts';
import { eachPart } from './parts.ts';
import { ANYTHING, itemsOf, schemaAt } from './schema.ts';

const RULES = 'x-kubernetes-validations';

const hasRules: (schema: Schema) => boolean = memoize(
  (schema: Schema) => !!schema[RULES]?.length || innerSchemas(schema).some(([, inner]) => hasRules(inner)),
);

/** Sets, and lists with keys, are equal in any order. So `oldSelf` gets the order of `self`. */
function inOrderOf(schema: Schema, old: unknown, value: unknown): unknown {
  if (old === value || schema === ANYTHING) return old;
  if (isRecord(old) && isRecord(value)) {
    const ordered = (name: string): unknown =>
      inOrderOf(schemaAt(schema, name, false) ?? ANYTHING, old[name], ownField(value, name));
    return Object.fromEntries(Object.keys(old).map((name) => [name, ordered(name)]));
  }
  if (!Array.isArray(old) || !Array.isArray(value)) return old;
  const { keys } = layoutOf(schema);
  const names = keys ? value.map((item: unknown) => elementOf(item, keys)) : [];
  const place = (item: unknown): number => (keys ? names.indexOf(elementOf(item, keys)) : 0);
  const sorted: unknown[] = old.toSorted((a: unknown, b: unknown) => place(a) - place(b));
  return sorted.map((item, index) => inOrderOf(itemsOf(schema), item, value[index]));
}

/** `.spec.ports['a.b']` */
const pathOf = (text = ''): Path =>
  [...text.matchAll(/\.([^.[]+)|\['(.*?)'\]/g)].map(([, name, quoted]) => name ?? quoted ?? '');

function checkRules(
  schema: Schema,
  rules: readonly SchemaRule[],
  value: unknown,
  old: unknown,
  isUnchanged: boolean,
): Errors {
  let self: unknown;
  const check = (rule: SchemaRule): Errors => {
    const expression = expressionOf(rule.rule);
    const isTransition = expression.reads.has('oldSelf');
    if (isTransition ? old === undefined && !rule.optionalOldSelf : isUnchanged) return NONE;
    const before = isTransition && old !== undefined ? toCel(inOrderOf(schema, old, value), schema) : undefined;
    const { Optional } = cel();
    const oldSelf = rule.optionalOldSelf ? (before === undefined ? Optional.none() : Optional.of(before)) : before;
    const variables = { self: (self ??= toCel(value, schema)), oldSelf };
    const outcome = expression.evaluate(variables);
    if (outcome.error) return fail(`${outcome.error} evaluating rule: ${(rule.message ?? rule.rule).trim()}`);
    if (outcome.value !== false) return NONE;
    return at(pathOf(rule.fieldPath), fail(messageOf(rule, variables) || `failed rule: ${rule.rule.trim()}`));
  };
  return all(...rules.map(check));
}

/** For a value that has passed the schema's other checks. `old` is the value before an update. */
export function checkAgainstRules(root: Schema, resource: unknown, previous?: unknown): Errors {
  const visit = (schema: Schema, value: unknown, old: unknown, isInUnchanged: boolean): Errors => {
    if (value === undefined || value === null || !hasRules(schema)) return NONE;
    const isUnchanged = isInUnchanged || deepEqual(value, old);
    return all(
      checkRules(schema, schema[RULES] ?? [], value, old ?? undefined, isUnchanged),
      eachPart(schema, value, old, schema === root, (inner, part, before) => visit(inner, part, before, isUnchanged)),
    );
  };
  return visit(root, resource, previous, false);
}

/** The rules that the model cannot evaluate, each with the path of its schema. */
export function unsupportedRules(schema: Schema, path: Path = []): Path[] {
  if (!hasRules(schema)) return [];
  return [
    ...(schema[RULES] ?? []).flatMap(({ rule }, index) =>
      expressionOf(rule).unsupported ? [[...path, RULES, index]] : [],
    ),
    ...innerSchemas(schema).flatMap(([step, inner]) => unsupportedRules(inner, [...path, ...step])),
  ];
}
