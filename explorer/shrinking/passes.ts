// The order in which candidates are tried: what gains most for its cost comes first.
import type { Action } from '../../model/client/actions.ts';
import { miniatures } from './miniature.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { nodesOf } from '../../model/environment/size.ts';
import { deletions, slices } from './deletions.ts';
import { blindEdits, coarseEdits, faultEdits, movedEdits, tidyEdits, valueEdits } from './edits.ts';
import type { Candidate, Trials } from './trials.ts';
import { withFewerObjects, withSmallerCluster } from './smaller.ts';

type Candidates = Generator<Candidate>;
type Schedule = readonly Action[];

const LONGEST_BLIND = 24;

function nodeNames(scenario: Scenario): string[] {
  return nodesOf(scenario).map((node) => node.metadata.name);
}

/** After a success, goes on from about the same place in the smaller case's candidates. */
function* untilStable(trials: Trials, pass: (from: Candidate) => Iterable<Candidate>): Candidates {
  for (let from, tried = 0; from !== trials.best;) {
    from = trials.best;
    let index = 0;
    for (const candidate of pass(from)) {
      if (index++ < tried) continue;
      yield candidate;
      if (trials.best !== from) break;
      tried++;
    }
  }
}

function* untilOne(trials: Trials, candidates: readonly Candidate[]): Candidates {
  const from = trials.best;
  for (const candidate of candidates) if (trials.best === from) yield candidate;
}

/** With `ends`, the fair ending may stand in for steps that an edit dropped. */
function schedules(trials: Trials, edit: (actions: Schedule) => Iterable<Schedule>, ends: boolean): Candidates {
  return untilStable(trials, function* ({ scenario, actions }): Candidates {
    const within = ends ? actions.length : undefined;
    for (const simpler of actions.length > 0 ? edit(actions) : []) yield { scenario, actions: simpler, within };
  });
}

/** With `afresh`, each is run undisturbed instead of along the schedule. */
function* scenarios(trials: Trials, afresh: boolean): Candidates {
  if (trials.keepsInput) return;
  // What is stuck with no fault at all may be a matter of the cluster's size, which must then stay as the user has it.
  const keepsSize = trials.isPlain && trials.best.finding.kind === 'stuck';
  for (const reduce of keepsSize ? [withFewerObjects] : [withFewerObjects, withSmallerCluster]) {
    yield* untilStable(trials, function* ({ scenario, actions }): Candidates {
      for (const smaller of reduce(scenario)) {
        const kept = new Set(nodeNames(smaller));
        const removed = nodeNames(scenario).filter((name) => !kept.has(name));
        for (const moved of afresh ? [[]] : movedEdits(actions, removed, [...kept]))
          yield { scenario: smaller, actions: moved, within: Infinity };
      }
    });
  }
}

function* sliced(trials: Trials): Candidates {
  const { scenario, actions, finding } = trials.best;
  // A first replay shows what depends on what.
  if (!trials.links && actions.length > 0) yield { scenario, actions };
  if (finding.kind !== 'safety' || !trials.links) return;
  yield* untilOne(
    trials,
    [...slices(trials.links)].map((slice) => ({ scenario, actions: slice })),
  );
}

function* deleted(trials: Trials): Candidates {
  const { scenario, finding } = trials.best;
  for (const actions of deletions(() => trials.links ?? [], finding.kind === 'safety')) yield { scenario, actions };
}

/** No lag and no fault: in a miniature of the cluster if that shows it, and else in the whole. */
export function* undisturbedPass(trials: Trials): Candidates {
  const { scenario, actions, finding } = trials.best;
  const small = trials.keepsInput || finding.kind === 'stuck' ? [] : [...miniatures(scenario)];
  const places = actions.length > 0 ? [...small, scenario] : small;
  yield* untilOne(
    trials,
    places.map((place) => ({ scenario: place, actions: [], within: Infinity })),
  );
}

/** For a failure that needs no bad luck. Its story is that of a plain run, so the scenario comes first. */
export function* plainPasses(trials: Trials): Candidates {
  yield* scenarios(trials, true);
  yield* sliced(trials);
  // A long run that lost some of its routine steps reads no better.
  if (trials.best.actions.length ** 2 / 2 <= trials.stepsLeft) yield* deleted(trials);
}

export function* schedulePasses(trials: Trials): Candidates {
  if (trials.best.finding.kind !== 'safety') yield* schedules(trials, coarseEdits, true);
  yield* sliced(trials);
  yield* deleted(trials);
  yield* schedules(trials, tidyEdits, false);
}

export function* allPasses(trials: Trials): Candidates {
  yield* schedulePasses(trials);
  yield* schedules(trials, valueEdits, true);
  for (;;) {
    const before = trials.best;
    if (before.finding.kind === 'safety') {
      yield* schedules(trials, coarseEdits, true);
      yield* schedules(trials, (actions) => faultEdits(actions, before.scenario.faults), true);
    }
    yield* scenarios(trials, false);
    if (trials.best === before) return;
    yield* deleted(trials);
    yield* schedules(trials, tidyEdits, false);
  }
}

/** For what the hints about causes hid. The cost grows with the square of the length. */
export function* blindPasses(trials: Trials): Candidates {
  if (trials.best.actions.length <= LONGEST_BLIND) yield* schedules(trials, blindEdits, true);
}
