// What the example operator has brought about, without what a server chooses freely.
import { idOf, isKind } from '../../model/objects/kinds.ts';
import { type ApiObject, findCondition } from '../../model/objects/meta.ts';

export const COMPARED = ['Website.example.com', 'ConfigMap', 'Service', 'Deployment', 'Pod'];
const OF_EVERY_CLUSTER = ['kubernetes', 'kube-root-ca.crt'];
const ALLOCATED = ['clusterIP', 'clusterIPs'];

export type State = Readonly<Record<string, unknown>>;

function summaryOf(object: ApiObject): object {
  const { labels, finalizers, ownerReferences, generation, deletionTimestamp } = object.metadata;
  const owners = ownerReferences?.map(({ kind, name }) => `${kind}/${name}`);
  const status = isKind(object, 'Deployment') ? { ...object.status, conditions: undefined } : object.status;
  return { ...object, metadata: { labels, finalizers, owners, generation, deleted: !!deletionTimestamp }, status };
}

export function stateOf(objects: readonly ApiObject[]): State {
  const state: Record<string, unknown> = {};
  const pods: string[] = [];
  for (const object of objects) {
    const { namespace, name, labels } = object.metadata;
    if (namespace !== 'default' || OF_EVERY_CLUSTER.includes(name)) continue;
    if (isKind(object, 'Pod'))
      pods.push(`${labels?.website} ready=${findCondition(object.status?.conditions, 'Ready')?.status}`);
    else state[idOf(object)] = summaryOf(object);
  }
  const text = JSON.stringify({ ...state, pods: pods.sort() }, (field, value: unknown) =>
    ALLOCATED.includes(field) ? undefined : value,
  );
  return JSON.parse(text) as State;
}
