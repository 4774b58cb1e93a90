// What a kubelet's admission does to pods that others have counted on.
import type { FactOf } from '../../model/client/facts.ts';
import { inFocus } from '../../model/environment/focus.ts';
import type { World } from '../../model/environment/world.ts';
import { kubeletName } from '../../model/kubelet/kubelet.ts';
import { sandboxId } from '../../model/kubelet/machine.ts';
import type { KubeletMemory } from '../../model/kubelet/memory.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { uidOf } from '../../model/objects/meta.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import { plainRejection } from '../diagnosis/kubelet-refusals.ts';
import type { Property, Violation } from '../property.ts';
import { podName } from '../scheduler/scheduler-view.ts';

type Rejection = FactOf<'pod-rejected'>;

/** `what` is the start of the message. Gives nothing unless the kubelet counted a pod that has ended. */
function blameFinished(world: World, { node, pod, reason }: Rejection, what: string): Violation | undefined {
  const witness = kubeletName(node);
  const [finished] = (world.workQueues.get(witness)?.memory as KubeletMemory | undefined)?.lingering.values() ?? [];
  if (!finished || !reason.startsWith('OutOf')) return undefined;
  return {
    cause: 'finished-pod-counted',
    message: `${what}: it still counts ${podName(finished)}, which has ${finished.status?.phase}.`,
    remedy:
      'Leave spare room on nodes that run short pods. A kubelet must not count a pod that it has reported Succeeded or Failed.',
    involved: [idOf(pod), idOf(finished), `Node/${node}`],
    witness,
  };
}

/** The state is the UIDs of the pods that the scheduler has placed, and that no kubelet has admitted yet. */
export const scheduledPodsAreAdmitted: Property<Set<string>> = {
  id: 'scheduled-pods-are-admitted',
  summary: 'No kubelet rejects for lack of room a pod that the scheduler has placed on its node.',
  explanation:
    'Stock Kubernetes breaks this when the scheduler does not know of a pod: one that names its node, or one whose bind ' +
    'went through although the reply was lost. So it is off by default. Rejections for pressure, taints or labels ' +
    'are not judged.',
  remedy:
    'Give each pod a controller that replaces it, and use a nodeSelector in place of nodeName, so that the scheduler knows of every pod.',
  offByDefault: true,
  state: () => new Set(),
  on: {
    assumed: ({ pod }, { state }) => void state.add(uidOf(pod)),
    'pod-admitted'({ pod }, { state, exercised }) {
      if (state.delete(uidOf(pod))) exercised();
      return undefined;
    },
    'pod-rejected'(fact, { world, state, exercised }) {
      const { node, pod, reason } = fact;
      if (!state.delete(uidOf(pod)) || !reason.startsWith('OutOf') || !inFocus(world, pod)) return undefined;
      exercised();
      const what = `The kubelet of ${node} rejects ${podName(pod)} as ${reason}`;
      return (
        blameFinished(world, fact, what) ?? {
          cause: 'node-overbooked',
          message: `${what}: the scheduler placed it without counting every pod that the kubelet has.`,
          involved: [idOf(pod), `Node/${node}`],
          witness: SCHEDULER,
        }
      );
    },
  },
};

export const restartKeepsRunningPods: Property = {
  id: 'restart-keeps-running-pods',
  summary: 'A kubelet that restarts kills no pod that was running.',
  explanation:
    'A new kubelet process admits every pod again. Stock Kubernetes breaks this when the Node has changed since, as by ' +
    'a label that the pod selects or a NoExecute taint, so it is off by default.',
  remedy:
    "Drain a node before you restart its kubelet: a new kubelet admits every pod again, by the Node's labels and taints as they are then.",
  offByDefault: true,
  on: {
    started({ process }, { world, exercised }) {
      const host = world.processes.get(process)?.host;
      if (host !== undefined && world.facts.some((fact) => fact.type === 'stopped' && fact.process === process))
        exercised();
      return undefined;
    },
    'pod-stopped'({ node, pod, cause }, { world }) {
      if (cause !== 'rejected' || !inFocus(world, pod)) return undefined;
      const rejection = world.facts.find(
        (fact): fact is Rejection => fact.type === 'pod-rejected' && sandboxId(fact.pod) === sandboxId(pod),
      );
      if (!rejection) return undefined;
      const what = `The kubelet of ${node} restarts and kills the running ${podName(pod)} as ${rejection.reason}`;
      return (
        blameFinished(world, rejection, what) ?? {
          cause: rejection.reason,
          message: `${what}: ${plainRejection(rejection.message)}.`,
          involved: [idOf(pod), `Node/${node}`],
          witness: kubeletName(node),
        }
      );
    },
  },
};
