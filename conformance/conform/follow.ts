// Looks for a run of the model, without faults, that is in the real cluster's state at every checkpoint.
// Kubernetes leaves ties and the order of events open, so one run of each would differ by chance.
import { setImmediate as turn } from 'node:timers/promises';
import { assemble, createWorld } from '../../model/assembly.ts';
import { openChoice } from '../../model/client/actions.ts';
import { advanceClock } from '../../model/client/timers.ts';
import { perform } from '../../model/environment/operations/perform.ts';
import type { PolicyChanges } from '../../model/environment/policies.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { clusterSize } from '../../model/environment/size.ts';
import type { World } from '../../model/environment/world.ts';
import { fork } from '../../model/fork.ts';
import { splitId } from '../../model/objects/kinds.ts';
import type { Settings } from '../../model/objects/settings.ts';
import { ADVANCE, apply, isDue, nextDeadline, SETTLE_HORIZON } from '../../model/transitions.ts';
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
  /** In a run that agrees: how often each actor wrote a kind that the real state holds, or held. */
  readonly writers?: Readonly<Record<string, number>>;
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
const ROUNDS = 12;
const ATTEMPTS_PER_ROUND = 40;
const STEPS_PER_FORK = 100;
const CHURNING_ATTEMPTS = 3;
const LONGEST_DELAY = 1500;

/** One attempt at one checkpoint. */
class Leg {
  readonly side: Side;
  steps = 0;
  readonly steering: Steering;
  private readonly writers: Record<string, number> = {};
  private readonly compared: ReadonlySet<string>;
  private readonly checkpoint: Checkpoint;
  private readonly attempt: number;

  constructor(from: Side, { guide, compared }: Search, checkpoint: Checkpoint, attempt: number) {
    this.side = { world: fork(from.world), log: new PodLog(from.log) };
    this.steering = new Steering(guide, checkpoint.events, this.side.log, attempt);
    this.checkpoint = checkpoint;
    this.attempt = attempt;
    this.compared = compared;
  }

  run(index: number): Comparison {
    const { world, log } = this.side;
    const { scenario } = world.config;
    const { after, began, seen, picked, state } = this.checkpoint;
    const operation = scenario.operations[index - 1];
    // Which pod counts as younger, or is still backing off, can turn on a fraction of a second.
    const at = scenario.start + began + this.steering.delay(Math.min(seen - began, LONGEST_DELAY));
    if (operation) {
      if (at > world.now) world.waitUntil = at;
      this.settle(0);
      world.facts = [];
      world.operationsBegun++;
      perform(world, operation, openChoice(picked && log.keyOf(picked)));
    } else advanceClock(world, at);
    this.observe();
    let rests = this.settle(SETTLE_HORIZON);
    const result = { after, attempt: this.attempt, restedAt: world.now - scenario.start, differences: [] };
    if (!state) return { ...result, outcome: rests ? 'only-real-churns' : 'both-churn' };
    let closest: Difference[] | undefined;
    // Time passed while the real cluster was watched, and longer timers may have fired.
    for (; rests; rests = this.settle(SETTLE_HORIZON)) {
      const found = differences(stateOf(world.store, scenario, log.aliases), state);
      if (found.length === 0) return { ...result, outcome: 'same', writers: this.writers };
      if (!closest || found.length < closest.length) closest = found;
      if (nextDeadline(world) > scenario.start + seen) break;
      apply(world, ADVANCE);
    }
    return { ...result, outcome: closest ? 'differs' : 'only-model-churns', differences: closest ?? [] };
  }

  private observe(): void {
    const { world, log } = this.side;
    for (const fact of world.facts) {
      if (fact.type !== 'write') continue;
      for (const event of log.observe(fact.change)) this.steering.happened(event);
      if (this.compared.has(fact.change.kind)) this.writers[fact.actor] = (this.writers[fact.actor] ?? 0) + 1;
    }
  }

  /** Runs out any wait, and on until nothing is due within `horizon`. False if that never comes. */
  private settle(horizon: number): boolean {
    const { world } = this.side;
    let limit = RESTLESS.steps;
    for (let taken = 0; ; taken++, this.steps++) {
      if (taken === RESTLESS.steps) limit += RESTLESS.perPod * clusterSize(world.store);
      if (taken >= limit) return false;
      const gap = nextDeadline(world) - world.now;
      const mayAdvance = world.waitUntil !== undefined || isDue(world, horizon);
      const action = this.steering.next(world, mayAdvance && gap <= SETTLE_HORIZON && this.mayLag());
      if (!action && !mayAdvance) return true;
      if (!action && world.waitUntil !== undefined) {
        taken = 0;
        limit = RESTLESS.steps;
      }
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

function distance(comparison: Comparison): number {
  if (agrees(comparison)) return 0;
  return comparison.outcome === 'differs' ? JSON.stringify(comparison.differences).length : Infinity;
}

interface Search {
  readonly guide: Guide;
  /** The kinds that the recording shows. */
  readonly compared: ReadonlySet<string>;
  readonly checkpoints: readonly Checkpoint[];
  stepsLeft: number;
}
type Arrival = Readonly<{ comparison: Comparison; side: Side }>;

/** The first attempt that agrees, or else the closest. A `choosy` search looks on for one that is faithful too. */
async function reach(
  search: Search,
  from: Side,
  index: number,
  attempts: readonly number[],
  choosy: boolean,
): Promise<Arrival | undefined> {
  let closest: Arrival | undefined;
  let churned = 0;
  for (const attempt of attempts) {
    const leg = new Leg(from, search, search.checkpoints[index] as Checkpoint, attempt);
    const arrival = { comparison: leg.run(index), side: leg.side };
    const { comparison } = arrival;
    search.stepsLeft -= leg.steps + STEPS_PER_FORK;
    if (agrees(comparison) && (leg.steering.isFaithful || !choosy)) return arrival;
    if (!closest || distance(comparison) < distance(closest.comparison)) closest = arrival;
    if (comparison.outcome === 'only-model-churns') churned++;
    if (search.stepsLeft <= 0 || churned >= CHURNING_ATTEMPTS) break;
    // A live cluster's heartbeats and watches must go on.
    await turn();
  }
  return closest;
}

/** The real cluster has no cloud, and is given no webhook. */
function asOnTheRig(settings: Settings): Settings {
  const { controllers = '*', 'disable-admission-plugins': disabled = '' } = settings;
  return {
    ...settings,
    controllers: `-service-lb,-node-route,${controllers}`,
    'disable-admission-plugins': `MutatingAdmissionWebhook,ValidatingAdmissionWebhook,${disabled}`,
  };
}

/** One comparison for each checkpoint, up to the first at which no run of the model was found to agree. */
export async function follow(
  scenario: Scenario,
  { start, checkpoints }: Recording,
  { steps = SEARCH_STEPS, hints = [], broken }: FollowOptions = {},
): Promise<Comparison[]> {
  const world = createWorld(
    assemble({ ...scenario, start, faults: [], settings: asOnTheRig(scenario.settings) }, broken),
  );
  const compared = new Set(checkpoints.flatMap(({ state = {} }) => Object.keys(state).map((id) => splitId(id).kind)));
  const search = {
    guide: guideOf(checkpoints.flatMap(({ events }) => events)),
    compared,
    checkpoints,
    stepsLeft: steps,
  };
  let best: Comparison[] = [];
  // An earlier checkpoint can be reached in ways that differ only in what is not compared, so each round starts anew.
  for (let round = 0; round === 0 || (search.stepsLeft > 0 && round < ROUNDS); round++) {
    const fresh = Array.from({ length: ATTEMPTS_PER_ROUND }, (_, count) => round * ATTEMPTS_PER_ROUND + count);
    const path: Comparison[] = [];
    let side: Side = { world, log: new PodLog() };
    for (const index of checkpoints.keys()) {
      const isPassed = index < best.length - 1;
      // Every other round keeps the way to the failing checkpoint, and the rest find a new one.
      const known = round === 0 ? hints[index] : isPassed && round % 2 === 0 ? best[index] : undefined;
      const attempts = new Set([...(known ? [known.attempt] : []), ...(round === 1 && isPassed ? [0] : []), ...fresh]);
      const arrival = await reach(search, side, index, [...attempts], isPassed && !known);
      if (arrival) path.push(arrival.comparison);
      if (!arrival || !agrees(arrival.comparison)) break;
      ({ side } = arrival);
    }
    const last = path.at(-1);
    const rival = best.at(-1);
    if (!last || agrees(last)) return path;
    if (!rival || path.length > best.length || (path.length === best.length && distance(last) <= distance(rival)))
      best = path;
  }
  return best;
}
