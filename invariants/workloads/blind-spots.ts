// Stale views in which stock Kubernetes takes one pod too many, whatever the manifest says.
import { lineageOf } from '../../model/apiserver/ownership.ts';
import { getObject } from '../../model/apiserver/store.ts';
import type { FactOf } from '../../model/client/facts.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import type { World } from '../../model/environment/world.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { isServing } from './survey.ts';

/** Whether the controller manager still counts on a pod that has stopped serving. */
export function countsOnLostPod(world: World, workload: ApiObject): boolean {
  const cached = world.processes.get(CONTROLLER_MANAGER)?.informers.get('Pod')?.cache.objects.values() ?? [];
  return [...(cached as Iterable<Pod>)].some((pod) => {
    const live = getObject(world.store, 'Pod', keyOf(pod));
    const lost = !live || live.metadata.uid !== pod.metadata.uid || !isServing(live);
    return lost && isServing(pod) && lineageOf(world.store, pod).includes(workload);
  });
}

/** Whether the Deployment controller decides without having seen the effect of its own earlier scale-down. */
export function missesOwnScaling({ replicaSet, to, known }: FactOf<'replicaset-scaling'>, { store }: World): boolean {
  const { spec, status } = replicaSet;
  // An undo grows a set whose status still counts the pods that it was shedding.
  if (to > spec.replicas) return (status?.availableReplicas ?? 0) > spec.replicas;
  // A stale view of the set itself ends in a conflict, but one of a sibling does not.
  return known.some(
    (set) => set !== replicaSet && (getObject(store, 'ReplicaSet', keyOf(set))?.spec.replicas ?? 0) < set.spec.replicas,
  );
}
