// Whether a webhook can be reached: it can while its Service has a ready endpoint.
import { podTemplateOf } from '../../objects/kinds.ts';
import { type ApiObject, keyOf, makeKey, uidOf } from '../../objects/meta.ts';
import { isTerminal } from '../../objects/pod.ts';
import { hasLabels } from '../../objects/selectors.ts';
import { selectorOf, type Service } from '../../objects/service.ts';
import { serviceKeyOf, type Webhook } from '../../objects/webhook.ts';
import type { ApiServer } from '../server.ts';
import { getObject, listObjects, type Store } from '../store.ts';

/**
 * By key, the Services of webhooks whose pods the scenario runs. Any other webhook is taken to be up. So is one that is
 * `starting`, until its first ready endpoint: whoever installed it got past the first apply.
 */
export type Backends = Map<string, 'starting' | 'started'>;

/** The workloads among `objects` whose pods are behind the Service. A pod with an owner is that owner's to replace. */
export function workloadsBehind(key: string | undefined, objects: readonly ApiObject[]): ApiObject[] {
  const service = objects.findLast(
    (each): each is Service => each.kind === 'Service' && each.apiVersion === 'v1' && keyOf(each) === key,
  );
  const selector = service?.spec && selectorOf(service);
  if (!service || Object.keys(selector ?? {}).length === 0) return [];
  return objects.filter((object) => {
    const { namespace, ownerReferences } = object.metadata;
    const template = object.kind === 'Pod' && ownerReferences?.length ? undefined : podTemplateOf(object);
    return template && namespace === service.metadata.namespace && hasLabels(selector, template.metadata?.labels);
  });
}

function hasReadyEndpoint(store: Store, key: string): boolean {
  const service = getObject(store, 'Service', key);
  // A slice may still list a pod that is gone, and nothing answers there.
  const answers = (target: { namespace?: string; name?: string } | undefined): boolean => {
    const pod =
      target?.name === undefined ? undefined : getObject(store, 'Pod', makeKey(target.namespace, target.name));
    return target === undefined || (pod !== undefined && !isTerminal(pod));
  };
  return (service ? listObjects(store, 'EndpointSlice', { owner: uidOf(service) }) : []).some(({ endpoints }) =>
    endpoints?.some(({ conditions, targetRef }) => conditions?.ready !== false && answers(targetRef)),
  );
}

/** After a write to an EndpointSlice. */
export function noteStarted(store: Store, backends: Backends): void {
  for (const [key, stage] of backends)
    if (stage === 'starting' && hasReadyEndpoint(store, key)) backends.set(key, 'started');
}

export function isDown({ store, backends }: ApiServer, webhook: Webhook): boolean {
  const key = backends?.size ? serviceKeyOf(webhook) : undefined;
  return key !== undefined && backends?.get(key) === 'started' && !hasReadyEndpoint(store, key);
}
