import { workloadIdOf } from '../../model/apiserver/ownership.ts';
import { listObjects } from '../../model/apiserver/store.ts';
import { inFocus } from '../../model/environment/focus.ts';
import type { World } from '../../model/environment/world.ts';
import { isActive, type Pod } from '../../model/objects/pod.ts';
import { isWaiting } from '../../model/scheduler/handlers.ts';
import type { Property, Violation } from '../property.ts';
import { podName, schedulerFault, schedulerMemory, storedPod } from './scheduler-view.ts';
import { whyUnschedulable } from '../diagnosis/unschedulable.ts';

function explain(world: World, pod: Pod): Violation {
  const stuck = `${podName(pod)} stays Pending although it would fit`;
  const ghost = [...(schedulerMemory(world)?.cached.values() ?? [])].find((each) => !storedPod(world, each.pod));
  if (ghost) {
    const message = `${stuck}: the scheduler still counts ${podName(ghost.pod)}, which is gone, on ${ghost.node}.`;
    return schedulerFault('room-held-by-gone-pod', message, [pod, ghost.pod], ghost.node);
  }
  const message = `${stuck}: no event or timer is left that would make the scheduler try it again.`;
  return { ...schedulerFault('not-retried', message, [pod]), object: workloadIdOf(world.store, pod) };
}

export const schedulablePodsGetScheduled: Property = {
  id: 'schedulable-pods-get-scheduled',
  summary: 'At rest, no pod is Pending that would fit on a node.',
  explanation:
    "Each waiting pod goes through the scheduler's filters, on what the store holds and not on the scheduler's cache. " +
    'It is off by default because replicas-converge and job-completes say the same of every pod that has a controller.',
  remedy:
    'Restart the scheduler, which rebuilds its cache. It must release every pod that is gone, and then try the waiting ones again.',
  offByDefault: true,
  atRest({ world, exercised }) {
    return listObjects(world.store, 'Pod').flatMap((pod) => {
      if (!isActive(pod) || !inFocus(world, pod)) return [];
      exercised();
      return isWaiting(pod) && whyUnschedulable(world, pod).cause === 'fits' ? explain(world, pod) : [];
    });
  },
};
