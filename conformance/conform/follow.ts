// Looks for a run of the model, without faults, that is in the real cluster's state at every checkpoint.
// Kubernetes leaves ties and the order of events open, so one run of each would differ by chance.
import { setImmediate as turn } from 'node:timers/promises';
import { assemble, createWorld } from '../../model/assembly.ts';
import { openChoice } from '../../model/client/actions.ts';
import { perform } from '../../model/environment/operations/perform.ts';
import type { PolicyChanges } from '../../model/environment/policies.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { clusterSize } from '../../model/environment/size.ts';
import type { World } from '../../model/environment/world.ts';
import { fork } from '../../model/fork.ts';
import { ADVANCE, apply, nextDeadline, SETTLE_HORIZON } from '../../model/transitions.ts';
import { PodLog } from './pod-log.ts';
import type { Checkpoint, Recording } from './recording.ts';
import { type Difference, differences, stateOf } from './state.ts';
import { type Guide, guideOf, Steering } from './steering.ts';

export interface Comparison {
  readonly after: string;
  readonly outcome: 'same' | 'differs' | 'both-churn' | 'only-model-churns' | 'only-real-churns';
  /** From the model's run that came closest. */
  readonly differences: readonly Difference[];
  /** Above 0, the model's run needed some component to lag: the order of events leaves this state open. */
  readonly attempt: number;
  /** When the model first came to rest, in milliseconds from the start. */
  readonly restedAt: number;
}

export interface FollowOptions {
  /** How many steps of the model the search may take. */
  readonly steps?: number;
  /** An earlier answer, whose attempts are tried first. */
  readonly hints?: readonly Comparison[];
  readonly broken?: PolicyChanges;
}

type Side = Readonly<{ world: World; log: PodLog }>;

const SEARCH_STEPS = 200_000;
/** Beyond this many steps at one instant, a cluster churns. */
const RESTLESS = { steps: 5000, perPod: 400 };
const ATTEMPTS_PER_ROUND = 40;
const CHURNING_ATTEMPTS = 3;
const LONGEST_DELAY = 1500;

/** One attempt at one checkpoint. */
class Leg {
  readonly side: Side;
  steps = 0;
  private readonly steering: Steering;
  private readonly checkpoint: Checkpoint;
  private readonly attempt: number;

  constructor(from: Side, guide: Guide, checkpoint: Checkpoint, attempt: number) {
    this.side = { world: fork(from.world), log: new PodLog(from.log) };
    this.steering = new Steering(guide, checkpoint.events, this.side.log, attempt);
    [this.checkpoint, this.attempt] = [checkpoint, attempt];
  }

  run(index: number): Comparison {
    const { world, log } = this.side;
    const { scenario } = world.config;
    const { after, began, seen, picked, state } = this.checkpoint;
    const operation = scenario.operations[index - 1];
    if (operation) {
      // Which of two pods counts as younger can turn on a fraction of a second.
      const at = scenario.start + began + this.steering.delay(Math.min(seen - began, LONGEST_DELAY));
      if (at > world.now) world.waitUntil = at;
      this.settle(0);
      world.facts = [];
      world.operationsBegun++;
      perform(world, operation, openChoice(picked && log.keyOf(picked)));
    }
    this.observe();
    let rests = this.settle(SETTLE_HORIZON);
    const result = { after, attempt: this.attempt, restedAt: world.now - scenario.start, differences: [] };
    if (!state) return { ...result, outcome: rests ? 'only-real-churns' : 'both-churn' };
    let closest: Difference[] | undefined;
    // Time passed while the real cluster was watched, and longer timers may have fired.
    for (; rests; rests = this.settle(SETTLE_HORIZON)) {
      const found = differences(stateOf(world.store, scenario, log.aliases), state);
      if (found.length === 0) return { ...result, outcome: 'same' };
      if (!closest || found.length < closest.length) closest = found;
      if (nextDeadline(world) > scenario.start + seen) break;
      apply(world, ADVANCE);
    }
    return { ...result, outcome: closest ? 'differs' : 'only-model-churns', differences: closest ?? [] };
  }

  private observe(): void {
    const { world, log } = this.side;
    for (const fact of world.facts)
      if (fact.type === 'write') for (const event of log.observe(fact.change)) this.steering.happened(event);
  }

  /** Runs out any wait, and on until nothing is due within `horizon`. False if that never comes. */
  private settle(horizon: number): boolean {
    const { world } = this.side;
    let limit = RESTLESS.steps;
    for (let taken = 0; ; taken++, this.steps++) {
      if (taken === RESTLESS.steps) limit += RESTLESS.perPod * clusterSize(world.store);
      if (taken >= limit) return false;
      const gap = nextDeadline(world) - world.now;
      const mayAdvance = world.waitUntil !== undefined || gap <= horizon;
      const action = this.steering.next(world, mayAdvance && gap <= SETTLE_HORIZON && this.mayLag());
      if (!action && !mayAdvance) return true;
      if (!action && world.waitUntil !== undefined) [taken, limit] = [0, RESTLESS.steps];
      apply(world, action ?? ADVANCE, this.steering.random);
      this.observe();
    }
  }

  /** Work is put off past a timer only for as long as the real cluster took. */
  private mayLag(): boolean {
    const { world } = this.side;
    return this.attempt > 0 && nextDeadline(world) <= world.config.scenario.start + this.checkpoint.seen;
  }
}

export const agrees = ({ outcome }: Comparison): boolean => outcome === 'same' || outcome === 'both-churn';

const distance = ({ outcome, differences }: Comparison): number =>
  outcome === 'differs' ? JSON.stringify(differences).length : Infinity;

/** One comparison for each checkpoint, up to the first at which no run of the model was found to agree. */
export async function follow(
  scenario: Scenario,
  { start, checkpoints }: Recording,
  { steps = SEARCH_STEPS, hints = [], broken }: FollowOptions = {},
): Promise<Comparison[]> {
  const first = createWorld(assemble({ ...scenario, start, faults: [] }, broken));
  const guide = guideOf(checkpoints.flatMap(({ events }) => events));
  let best: Comparison[] = [];
  // An earlier checkpoint can be reached in ways that differ only in what is not compared, so each round starts anew.
  for (let round = 0, spent = 0; round === 0 || spent < steps; round++) {
    let side: Side = { world: first, log: new PodLog() };
    const path: Comparison[] = [];
    for (const [index, checkpoint] of checkpoints.entries()) {
      let closest: Comparison | undefined;
      for (let count = 0, churned = 0; count < ATTEMPTS_PER_ROUND && churned < CHURNING_ATTEMPTS; count++) {
        const known = round === 0 ? (hints[index] ?? { attempt: 0 }) : round % 2 === 1 ? best[index] : undefined;
        const isKnown = count === 0 && known && (round === 0 || index < best.length - 1);
        const leg = new Leg(side, guide, checkpoint, isKnown ? known.attempt : round * ATTEMPTS_PER_ROUND + count);
        const found = leg.run(index);
        spent += leg.steps + 1;
        if (!closest || agrees(found) || distance(found) < distance(closest)) closest = found;
        if (agrees(found)) side = leg.side;
        if (agrees(found) || spent >= steps) break;
        if (found.outcome === 'only-model-churns') churned++;
        // A live cluster's heartbeats and watches must go on.
        await turn();
      }
      if (closest) path.push(closest);
      if (!closest || !agrees(closest)) break;
    }
    const [last, rival] = [path.at(-1), best.at(-1)];
    if (!last || agrees(last)) return path;
    if (!rival || path.length > best.length || (path.length === best.length && distance(last) < distance(rival)))
      best = path;
  }
  return best;
}
