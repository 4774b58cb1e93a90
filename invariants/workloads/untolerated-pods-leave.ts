import { listObjects } from '../../model/apiserver/store.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import {
  taintEvictionController,
  type TaintEvictionMemory,
  toleratedFor,
} from '../../model/controllers/taint-eviction.ts';
import { inFocus } from '../../model/environment/focus.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { isTerminating, keyOf, uidOf } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import type { Judge, Property, Violation } from '../property.ts';
import { podName } from '../scheduler/scheduler-view.ts';

function explain(pod: Pod, taint: string, { deadlines }: TaintEvictionMemory): Violation {
  const record = deadlines.get(keyOf(pod));
  const mistaken = record !== undefined && record.uid !== uidOf(pod);
  const why = mistaken ? 'takes it for an earlier pod of that name, which it has evicted' : 'has no timer for it';
  return {
    cause: mistaken ? 'taken-for-namesake' : 'no-timer',
    message: `${podName(pod)} stays on ${pod.spec.nodeName} for longer than it tolerates ${taint}:NoExecute: the ${taintEvictionController.name} ${why}.`,
    involved: [idOf(pod), `Node/${pod.spec.nodeName}`],
    witness: CONTROLLER_MANAGER,
  };
}

function judgeNodes({ world, exercised }: Judge<unknown>): Violation[] {
  const memory = world.workQueues.get(taintEvictionController.name)?.memory as TaintEvictionMemory | undefined;
  if (!memory) return [];
  return listObjects(world.store, 'Node').flatMap((node) => {
    const taints = node.spec?.taints?.filter(({ effect }) => effect === 'NoExecute') ?? [];
    if (taints.length === 0) return [];
    exercised();
    return listObjects(world.store, 'Pod', { node: keyOf(node) }).flatMap((pod) => {
      const taint = taints.find((each) => toleratedFor(pod, [each]) < Infinity);
      return taint && !isTerminating(pod) && inFocus(world, pod) ? explain(pod, taint.key, memory) : [];
    });
  });
}

export const untoleratedPodsLeave: Property = {
  id: 'untolerated-pods-leave',
  summary: 'At rest, every pod on a node with a NoExecute taint tolerates it without limit, or has been deleted.',
  explanation:
    'Judged once every timer has fired, both while the injected faults last and after they are undone. No manifest ' +
    'can break it, so it is off by default.',
  remedy: "Delete the pod by hand. The controller must keep its timers by a pod's UID, not by its name.",
  offByDefault: true,
  atHold: judgeNodes,
  atRest: judgeNodes,
};
