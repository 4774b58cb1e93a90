// What a model object and a real one must share to count as being in the same state.
import { describeId } from '../../invariants/wording.ts';
import { workloadIdOf } from '../../model/apiserver/ownership.ts';
import { listObjects, type Store } from '../../model/apiserver/store.ts';
import { replicasOf } from '../../model/objects/apps.ts';
import { isKind } from '../../model/objects/kinds.ts';
import { type ApiObject, controllerOf, isTerminating } from '../../model/objects/meta.ts';
import { isNodeReady } from '../../model/objects/node.ts';
import { isReady, isTerminal } from '../../model/objects/pod.ts';

/** The kinds whose events and writes are put in order. Owners come before what they own. */
export const FORCED_KINDS: readonly string[] = [
  ...['Node', 'PodDisruptionBudget', 'Deployment', 'StatefulSet', 'DaemonSet', 'CronJob'],
  ...['ReplicaSet', 'ControllerRevision', 'Job', 'Pod'],
];

const UNCOUNTED = new Set(['observedGeneration', 'collisionCount', 'terminatingReplicas']);

function traits(object: ApiObject): unknown[] {
  if (isKind(object, 'Pod')) {
    const phase = object.status?.phase ?? 'Pending';
    return [phase, !object.spec.nodeName && 'unbound', isReady(object) && 'ready'];
  }
  if (isKind(object, 'Node')) {
    const taints = object.spec?.taints?.map(({ key, effect }) => `${key}:${effect}`).sort() ?? [];
    const pressures = object.status?.conditions?.filter(({ type, status }) => type !== 'Ready' && status === 'True');
    const troubles = pressures?.map(({ type }) => type).sort() ?? [];
    return [
      isNodeReady(object) ? 'ready' : 'not ready',
      object.spec?.unschedulable && 'cordoned',
      ...troubles,
      ...taints,
    ];
  }
  const replicas = replicasOf(object);
  const counts = Object.entries(object.status ?? {})
    .filter(([field, value]) => typeof value === 'number' && value > 0 && !UNCOUNTED.has(field))
    .map(([field, value]) => `status.${field}=${value}`);
  return [replicas !== undefined && `replicas=${replicas}`, ...counts.sort()];
}

/** Holds no name, time or version, and is short enough to show. */
export function outline(object: ApiObject | undefined): string {
  if (!object) return 'gone';
  return [...traits(object), isTerminating(object) && 'terminating'].filter(Boolean).join(', ') || 'present';
}

/** An object in some state. `object` is absent once it is gone. */
export type Sight = Readonly<{ kind: string; key: string; object: ApiObject | undefined }>;

export function describeSight({ kind, key, object }: Sight): string {
  return `${describeId(`${kind}/${key}`)} (${outline(object)})`;
}

export function forcedObjects(store: Store): ApiObject[] {
  return FORCED_KINDS.flatMap((kind) => listObjects(store, kind));
}

/** Equal for two stores that differ only in generated names, placement and how many dead pods a race left behind. */
export function census(store: Store): string {
  return forcedObjects(store)
    .filter((object) => !(isKind(object, 'Pod') && isTerminal(object) && controllerOf(object)))
    .map((object) => `${object.kind} ${object.kind === 'Node' ? '' : workloadIdOf(store, object)} ${outline(object)}`)
    .sort()
    .join('\n');
}
