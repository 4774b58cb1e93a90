// How many pods a disruption budget expects, and how many of them must stay healthy.
import type { Scale } from '../../apiserver/verbs/scale.ts';
import type { Reply } from '../../apiserver/requests.ts';
import type { Context } from '../../client/context.ts';
import type { Reconcile } from '../../client/controller.ts';
import type { Sync } from '../../client/sync.ts';
import { scaledValue } from '../../objects/apps.ts';
import { kindOf } from '../../objects/kinds.ts';
import { controllerOf, makeKey, type OwnerReference, uidOf } from '../../objects/meta.ts';
import { isActive, type Pod } from '../../objects/pod.ts';
import type { PodDisruptionBudget } from '../../objects/policy.ts';
import { cachedControllerOf } from '../shared/owners.ts';

/** The kinds whose replicas the controller reads from its caches. */
export const CACHED_OWNERS = ['ReplicationController', 'Deployment', 'ReplicaSet', 'StatefulSet'] as const;

type Size = Readonly<{ uid: string; replicas: number }>;

function cachedSize(context: Context<unknown>, pod: Pod, assumedOwners: readonly string[]): Size | undefined {
  const kind = CACHED_OWNERS.find((each) => each !== 'Deployment' && each === controllerOf(pod)?.kind);
  const direct = kind && cachedControllerOf(context, kind, pod);
  if (!direct) return undefined;
  // All the ReplicaSets of a Deployment count once, at the Deployment's size.
  const above = kind === 'ReplicaSet' ? controllerOf(direct) : undefined;
  const deployed = above?.kind === 'Deployment' && !assumedOwners.includes(above.uid);
  const owner = deployed ? cachedControllerOf(context, 'Deployment', direct) : direct;
  return owner && { uid: uidOf(owner), replicas: owner.spec.replicas };
}

function* liveSize(pod: Pod, owner: OwnerReference): Reconcile<Size | string> {
  const kind = kindOf(owner);
  const key = makeKey(pod.metadata.namespace, owner.name);
  const reply = (yield { verb: 'get', kind, key, subresource: 'scale' }) as Reply<Scale>;
  if (reply.ok && uidOf(reply.value) === owner.uid) return { uid: owner.uid, replicas: reply.value.spec.replicas ?? 0 };
  if (!reply.ok && reply.code !== 404) return reply.message;
  if (reply.ok || CACHED_OWNERS.some((each) => each === kind))
    return `found no controllers for pod "${pod.metadata.name}"`;
  return `${kind} does not implement the scale subresource`;
}

/** The sum of the sizes of the pods' controllers, or the status message of a failure. Bare pods add nothing. */
export function* expectedScale(
  sync: Sync<unknown>,
  pods: readonly Pod[],
  assumedOwners: readonly string[],
  toleratesBarePods: boolean,
): Reconcile<number | string> {
  const seen = new Set<string>();
  const sizes = new Map<string, number>();
  for (const pod of pods) {
    const owner = controllerOf(pod);
    if (!owner && !toleratesBarePods) return `found no controller ref for pod "${pod.metadata.name}"`;
    if (!owner || seen.has(owner.uid)) continue;
    seen.add(owner.uid);
    // An owner that the input only refers to is taken to want the pods that it has.
    const size = assumedOwners.includes(owner.uid)
      ? {
          uid: owner.uid,
          replicas: pods.filter((each) => isActive(each) && controllerOf(each)?.uid === owner.uid).length,
        }
      : (sync.use((context) => cachedSize(context, pod, assumedOwners)) ?? (yield* liveSize(pod, owner)));
    if (typeof size === 'string') return size;
    sizes.set(size.uid, size.replicas);
  }
  return [...sizes.values()].reduce((sum, replicas) => sum + replicas, 0);
}

/** Percentages round up, for both fields. */
export function desiredHealthy(
  { minAvailable, maxUnavailable }: PodDisruptionBudget['spec'],
  expected: number,
): number {
  if (maxUnavailable === undefined) return scaledValue(minAvailable, expected, 'up');
  return Math.max(0, expected - scaledValue(maxUnavailable, expected, 'up'));
}
