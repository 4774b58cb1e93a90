// Which requests a webhook is asked about. Upstream: apiserver/pkg/admission/plugin/webhook/predicates.
import { Annotation } from '../../objects/annotations.ts';
import { apiGroup, builtInKinds, type KindInfo } from '../../objects/kinds.ts';
import type { ApiObject, Labels } from '../../objects/meta.ts';
import { NODE_LEASE_NAMESPACE } from '../../objects/node-lease.ts';
import { type LabelSelector, matchesSelector } from '../../objects/selectors.ts';
import type { Webhook, WebhookRule } from '../../objects/webhook.ts';
import { servedKind } from '../served-kinds.ts';
import { getObject, type Store } from '../store.ts';
import type { Attempt } from './plugin.ts';

const NAME_LABEL = 'kubernetes.io/metadata.name';

/** A request, with the objects that a selector looks at. */
export type Admitted = Readonly<{
  attempt: Attempt;
  object: Pick<ApiObject, 'metadata'>;
  previous?: Pick<ApiObject, 'metadata'> | undefined;
}>;

const lists = (names: readonly string[] | undefined, name: string): boolean =>
  names?.some((each) => each === '*' || each === name) ?? false;

function covers(rule: WebhookRule, { verb, subresource }: Attempt, info: KindInfo, anyVersion: boolean): boolean {
  const { plural, apiVersion, namespaced } = info;
  const isResource = (pattern: string): boolean => {
    const [resource, part = ''] = pattern.split('/');
    return (resource === '*' || resource === plural) && (part === '*' || part === (subresource ?? ''));
  };
  return (
    rule.scope !== (namespaced ? 'Cluster' : 'Namespaced') &&
    lists(rule.operations, verb.toUpperCase()) &&
    lists(rule.apiGroups, apiGroup(apiVersion)) &&
    (anyVersion || lists(rule.apiVersions, apiVersion.slice(apiVersion.indexOf('/') + 1))) &&
    (rule.resources?.some(isResource) ?? false)
  );
}

function keysOf({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string[] {
  return [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)];
}

/** `unsure` where the answer rests on what the model does not know. */
export type Match = 'yes' | 'no' | 'unsure';

function namespaceMatch(store: Store, selector: LabelSelector, { attempt, object }: Admitted): Match {
  const name = attempt.kind === 'Namespace' ? object.metadata.name : (object.metadata.namespace ?? 'default');
  const namespace = attempt.kind === 'Namespace' ? object : getObject(store, 'Namespace', name);
  if (!matchesSelector(selector, { ...namespace?.metadata.labels, [NAME_LABEL]: name })) return 'no';
  // A namespace that is only assumed may well have the label that exempts it.
  const isAssumed = namespace?.metadata.annotations?.[Annotation.assumed] !== undefined;
  return isAssumed && keysOf(selector).some((key) => key !== NAME_LABEL) ? 'unsure' : 'yes';
}

/** A Binding and an Eviction have no labels of their own. Nor has a Scale. */
function labelsOf({ attempt: { subresource }, object, previous }: Admitted): (Labels | undefined)[] {
  if (subresource && subresource !== 'status') return [undefined];
  return previous ? [object.metadata.labels, previous.metadata.labels] : [object.metadata.labels];
}

export function matchOf(store: Store, webhook: Webhook, admitted: Admitted): Match {
  const { attempt } = admitted;
  const info = servedKind(store, attempt.kind);
  // No webhook may lock an administrator out of the webhooks.
  if (!info || info.apiVersion.startsWith('admissionregistration.k8s.io/')) return 'no';
  const anyVersion = webhook.matchPolicy !== 'Exact' && !builtInKinds.has(attempt.kind);
  if (!webhook.rules?.some((rule) => covers(rule, attempt, info, anyVersion))) return 'no';
  // A real kubelet renews its Lease every few seconds. The model's one renewal stands for all, and must not be lost.
  if (attempt.kind === 'Lease' && admitted.object.metadata.namespace === NODE_LEASE_NAMESPACE) return 'no';
  const { objectSelector, namespaceSelector, matchConditions } = webhook;
  if (objectSelector && !labelsOf(admitted).some((labels) => matchesSelector(objectSelector, labels))) return 'no';
  const hasNamespace = info.namespaced || attempt.kind === 'Namespace';
  const match = namespaceSelector && hasNamespace ? namespaceMatch(store, namespaceSelector, admitted) : 'yes';
  return match === 'yes' && matchConditions?.length ? 'unsure' : match;
}
