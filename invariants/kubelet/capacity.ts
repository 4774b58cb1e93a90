// The kubelet's half of `no-overcommit`, judged on what really runs and not on what the kubelet counted.
import { getObject } from '../../model/apiserver/store.ts';
import type { FactOf } from '../../model/client/facts.ts';
import { kubeletName } from '../../model/kubelet/kubelet.ts';
import { runningPods } from '../../model/kubelet/machine.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { addAmounts, allocatableOf, podRequests } from '../../model/objects/resources.ts';
import type { Judge, Violation } from '../property.ts';
import { describeAmount, podName } from '../scheduler/scheduler-view.ts';

/** Only a first start is judged, and only on what the pod requests: a dump may hold a node that is overfull already. */
export function judgeStart(
  { node, pod, restarts }: FactOf<'pod-started'>,
  judge: Judge<unknown>,
): Violation | undefined {
  const machine = judge.world.machines.get(node);
  if (!machine || restarts > 0) return undefined;
  judge.exercised();
  const totals: Record<string, number> = {};
  const running = runningPods(machine);
  for (const each of running) addAmounts(totals, podRequests(each.spec));
  totals.pods = running.length;
  const requests = podRequests(pod.spec);
  for (const resource in totals) {
    const total = totals[resource] ?? 0;
    // The kubelet lets pass an extended resource that its node does not list.
    const own = allocatableOf(machine.node)[resource] ?? (resource.includes('/') ? Infinity : 0);
    if (total <= own || (resource !== 'pods' && !requests[resource])) continue;
    const stored = getObject(judge.world.store, 'Node', node);
    const room = Math.max(own, (stored && allocatableOf(stored)[resource]) ?? 0);
    if (total <= room) continue;
    return {
      cause: 'kubelet-overcommits',
      message: `${node} has room for ${describeAmount(resource, room)}, and by starting ${podName(pod)} its kubelet runs ${describeAmount(resource, total)}.`,
      remedy: 'A kubelet must count every pod whose containers may still run when it admits another.',
      involved: [`Node/${node}`, ...running.map(idOf)],
      witness: kubeletName(node),
    };
  }
  return undefined;
}
