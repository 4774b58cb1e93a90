import { workloadIdOf } from '../../model/apiserver/ownership.ts';
import { inFocus } from '../../model/environment/focus.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { uidOf } from '../../model/objects/meta.ts';
import type { Property } from '../property.ts';
import { describeId } from '../wording.ts';

export const deletesHitIntendedUid: Property = {
  id: 'deletes-hit-intended-uid',
  summary: "A component's delete or eviction never hits a later object of the same name.",
  explanation:
    'Stock Kubernetes breaks this, so it is off by default: taint eviction, preemption, the workload controllers and ' +
    '`kubectl drain` name no UID. It takes a name that is used again, as those of a StatefulSet and of a bare Pod are. ' +
    'A request that changes nothing is not judged.',
  remedy:
    'Expect a pod whose name is used again to be deleted once too often. In a controller of your own, send the UID as a precondition.',
  offByDefault: true,
  on: {
    request({ actor, request }, { world, exercised }) {
      if ((request.verb !== 'delete' && request.verb !== 'evict') || request.intended === undefined) return undefined;
      exercised();
      const { kind, key, intended } = request;
      const writes = world.facts.flatMap((fact) => (fact.type === 'write' ? fact.change : []));
      const hit = writes.find((change) => change.kind === kind && change.key === key)?.previous;
      if (!hit || uidOf(hit) === intended || !inFocus(world, hit)) return undefined;
      const sender = actor.replace(/\/.*/, '');
      return {
        cause: sender,
        message: `The ${sender} ${request.verb}s the new ${describeId(idOf(hit))}: it meant an earlier ${hit.kind} of that name, and its request names no UID.`,
        object: workloadIdOf(world.store, hit),
        involved: [idOf(hit)],
        witness: world.workQueues.get(actor)?.process.name,
      };
    },
  },
};
