// Pods that one might expect to go: those of dead nodes, Terminating ones and Failed ones.
import { podsOf, workloadOf } from '../../model/apiserver/ownership.ts';
import { listObjects } from '../../model/apiserver/store.ts';
import { machineOf, type World } from '../../model/environment/world.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { controllerOf, isTerminating } from '../../model/objects/meta.ts';
import { isTerminal, type Pod } from '../../model/objects/pod.ts';
import { TaintKey, tolerates } from '../../model/objects/taints.ts';
import type { Violation } from '../property.ts';
import { podName } from '../scheduler/scheduler-view.ts';
import { inPodSpec } from '../site.ts';
import { describeId, plural } from '../wording.ts';
import { rulesOf } from '../workloads/survey.ts';
import { aboutPods, unpromised } from './shared.ts';

type Reason = Pick<Violation, 'cause' | 'message' | 'remedy' | 'site'>;

const REPLACING_KINDS = ['ReplicaSet', 'ReplicationController', 'StatefulSet', 'Job'];
const OUT_OF_SERVICE = 'Once the machine is known to be off, delete its Node or taint it out-of-service.';

function isOnDeadNode(world: World, pod: Pod): boolean {
  const machine = machineOf(world, pod);
  return machine !== undefined && (!machine.poweredOn || machine.partitioned);
}

function whyNotReplaced(pod: Pod): Reason | undefined {
  if (isTerminating(pod)) {
    if (controllerOf(pod)?.kind !== 'StatefulSet') return undefined;
    const message = 'it keeps its name until its kubelet confirms that it has stopped';
    return { cause: 'keeps-identity', message };
  }
  const taint = { key: TaintKey.unreachable, effect: 'NoExecute' } as const;
  const index =
    pod.spec.tolerations?.findIndex((each) => tolerates(each, taint) && each.tolerationSeconds === undefined) ?? -1;
  if (index >= 0) {
    const remedy = 'Give the toleration a tolerationSeconds.';
    return {
      cause: 'tolerated',
      message: `it tolerates ${taint.key} for ever`,
      remedy,
      site: inPodSpec('tolerations', index),
    };
  }
  const message = 'the control plane does not evict it, as when most nodes of a zone are down';
  return { cause: 'not-evicted', message };
}

export const lostPodsReplaced = unpromised({
  id: 'lost-pods-replaced',
  summary: "A dead node's pods are replaced.",
  explanation:
    'Judged at rest while the node is still down, for the pods of ReplicaSets, StatefulSets and Jobs. A pod that its ' +
    'controller no longer counts is taken as replaced, whether or not its successor finds a node.',
  remedy: OUT_OF_SERVICE,
  atHold: (judge) =>
    listObjects(judge.world.store, 'Pod').flatMap((pod) => {
      if (isTerminal(pod) || !isOnDeadNode(judge.world, pod)) return [];
      if (!REPLACING_KINDS.includes(controllerOf(pod)?.kind ?? '')) return [];
      judge.exercised();
      const reason = whyNotReplaced(pod);
      if (!reason) return [];
      const message = `${podName(pod)} is not replaced while ${pod.spec.nodeName} is down: ${reason.message}.`;
      return aboutPods(judge.world, [pod], { ...reason, message });
    }),
});

function whyItStays({ metadata: { finalizers }, spec }: Pod): Reason {
  if (!finalizers?.length)
    return { cause: 'no-kubelet', message: `no kubelet on ${spec.nodeName} confirms its end`, remedy: OUT_OF_SERVICE };
  const remedy = 'Run the controller that owns the finalizer, or remove it.';
  return { cause: 'finalizer', message: `nothing removes its finalizer ${finalizers.join(', ')}`, remedy };
}

export const terminatingPodsDisappear = unpromised({
  id: 'terminating-pods-disappear',
  summary: 'A Terminating pod leaves the store.',
  explanation: 'Judged at rest, while the injected faults still last.',
  remedy: "Bring the pod's node back or delete it, and run the controller of each finalizer.",
  on: {
    write({ change: { kind, next } }, judge) {
      if (kind === 'Pod' && next && isTerminating(next)) judge.exercised();
      return undefined;
    },
  },
  atHold: ({ world }) =>
    listObjects(world.store, 'Pod')
      .filter(isTerminating)
      .map((pod) => {
        const reason = whyItStays(pod);
        return aboutPods(world, [pod], { ...reason, message: `${podName(pod)} stays Terminating: ${reason.message}.` });
      }),
});

const FAILED_PER_REPLICA = 3;

export const failedPodsBounded = unpromised({
  id: 'failed-pods-bounded',
  summary: `A workload keeps at most ${FAILED_PER_REPLICA} Failed pods for each replica.`,
  explanation:
    'Judged whenever a pod fails, Jobs aside. The number is arbitrary: a loop of rejections passes any bound below ' +
    'terminated-pod-gc-threshold, which counts the whole cluster.',
  remedy: 'Remove what makes the kubelet refuse or evict the pods. A lower terminated-pod-gc-threshold caps the pile.',
  on: {
    write({ change: { kind, next } }, judge) {
      const { world } = judge;
      const pod = next as Pod | undefined;
      if (kind !== 'Pod' || pod?.status?.phase !== 'Failed') return undefined;
      const workload = workloadOf(world.store, pod);
      const desired = rulesOf(workload)?.desired(workload, world);
      if (!desired) return undefined;
      judge.exercised();
      const failed = podsOf(world.store, workload).filter(({ status }) => status?.phase === 'Failed').length;
      if (failed <= FAILED_PER_REPLICA * desired) return undefined;
      return aboutPods(world, [pod], {
        cause: 'piling-up',
        message: `${describeId(idOf(workload))} has ${failed} Failed pods for ${plural(desired, 'replica')}: each is replaced at once, and kept.`,
      });
    },
  },
});
