import { isRemoval } from '../../model/client/informer.ts';
import { uidOf } from '../../model/objects/meta.ts';
import type { Property } from '../property.ts';
import { isSchedulerWatch, podName, schedulerFault, schedulerMemory } from './scheduler-view.ts';

export const deletedPodsReleased: Property = {
  id: 'deleted-pods-released',
  summary: "The scheduler frees a pod's room in the step in which it sees the pod deleted.",
  explanation:
    'Kubernetes 1.34 breaks this for a pod whose bind is under way: it is forgotten only when the bind fails, and until ' +
    'then a more important pod may preempt it again. That passes by itself, so no-lost-delete allows it, and this is off ' +
    'by default.',
  remedy:
    "Expect a deleted pod's room to come free only once its bind has failed. From 1.35 the scheduler frees it at once.",
  offByDefault: true,
  on: {
    delivered(fact, { world, exercised }) {
      if (!isSchedulerWatch(fact, 'Pod') || !isRemoval(fact.delta)) return undefined;
      exercised();
      const cached = schedulerMemory(world)?.cached.get(uidOf(fact.delta.object));
      if (!cached) return undefined;
      const { pod, node, stage } = cached;
      const why = stage === 'binding' ? ', as its bind has yet to fail' : '';
      const message = `The scheduler has seen ${podName(pod)} deleted, but still counts it on ${node}${why}.`;
      return schedulerFault(stage === 'binding' ? 'bind-under-way' : 'still-counted', message, [pod], node);
    },
  },
};
