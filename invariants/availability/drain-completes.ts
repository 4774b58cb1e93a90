// A drain ends. It is judged at rest, by the pods that it still waits for and by what holds them.
import { workloadIdOf } from '../../model/apiserver/ownership.ts';
import { getObject } from '../../model/apiserver/store.ts';
import { inFocus } from '../../model/environment/focus.ts';
import { drains } from '../../model/environment/operations/drain.ts';
import type { Command } from '../../model/environment/operations/kubectl.ts';
import type { World } from '../../model/environment/world.ts';
import { idOf } from '../../model/objects/kinds.ts';
import { keyOf, uidOf } from '../../model/objects/meta.ts';
import { controlPlaneSteady } from '../assumptions.ts';
import { drainAlone } from '../assumptions/drain-alone.ts';
import { replicasKnown } from '../assumptions/replicas-known.ts';
import { budgetsOf, type Blocker, type StuckPod, whyItFailed, whyItStays } from '../diagnosis/drain-blockers.ts';
import type { Judge, Property, Violation } from '../property.ts';

/** The pods that a `--timeout` gave up on. Lag alone can use up a timeout, so they too are judged at rest. */
type State = StuckPod[];

function violation(world: World, { node, pod }: StuckPod, blocker: Blocker | undefined): Violation[] {
  if (!blocker || !inFocus(world, pod)) return [];
  const involved = [idOf(pod), `Node/${node}`, ...budgetsOf(world, pod).map(idOf)];
  return [{ ...blocker, object: workloadIdOf(world.store, pod), involved }];
}

function judgeDrains({ world, state, exercised }: Judge<State>, by: Command['by']): Violation[] {
  const waiting = drains(world).flatMap(({ nodes: [node = ''], pendingPods, by }) =>
    [...pendingPods.values()].map(({ pod }) => ({ node, pod, by })),
  );
  return [...waiting, ...state]
    .filter((stuck) => stuck.by === by)
    .flatMap((listed) => {
      const pod = getObject(world.store, 'Pod', keyOf(listed.pod));
      if (!pod || uidOf(pod) !== uidOf(listed.pod)) return [];
      exercised({ involved: [`Node/${listed.node}`] });
      const stuck = { ...listed, pod };
      return violation(world, stuck, whyItStays(world, stuck));
    });
}

export const drainCompletes: Property<State> = {
  id: 'drain-completes',
  summary: 'A drain ends, with every pod that it listed gone from the node.',
  explanation:
    'Judged at rest: a `drain` fault before its node is uncordoned, and your own drain after the faults are undone. It ' +
    'fails when a disruption budget blocks an eviction for good, when a pod is under two budgets, when kubectl refuses ' +
    'your drain for want of a flag, and when you drain a node that is off. A budget that allows nothing even with all ' +
    'its pods ready is reported whatever else has happened. A pod held by a finalizer is not, nor is a ' +
    'lack of room under the fault, unless you gave the nodes or their number.',
  remedy: 'Let each PodDisruptionBudget allow a disruption, and leave room for the evicted pods on other nodes.',
  assumes: [drainAlone, controlPlaneSteady, replicasKnown],
  state: () => [],
  on: {
    'drain-ended'({ node, by, problems }, judge) {
      judge.exercised({ involved: [`Node/${node}`] });
      for (const { pod, reason } of problems) if (reason === 'timeout') judge.state.push({ node, pod, by });
      return problems.flatMap((problem) =>
        violation(judge.world, { node, pod: problem.pod, by }, whyItFailed(judge.world, node, problem)),
      );
    },
  },
  atHold: (judge) => judgeDrains(judge, 'fault'),
  atRest: (judge) => judgeDrains(judge, 'line'),
};
