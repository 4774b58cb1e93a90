// `check --exhaustive` of a loaded scenario: cover the bounds, keep within the caps, and shorten what fails.
import { setImmediate } from 'node:timers/promises';
import { Census, type Start } from '../explorer/exhaustive/census.ts';
import type { Bounds } from '../explorer/exhaustive/moves.ts';
import { shorten } from '../explorer/exhaustive/shortest.ts';
import { twinsOf } from '../explorer/exhaustive/symmetry.ts';
import { widen } from '../explorer/exhaustive/widen.ts';
import type { Recording } from '../explorer/sampling/summary.ts';
import type { Loaded } from '../manifests/input.ts';
import { holdsWorkloads, nodesOf, podsWanted } from '../model/environment/size.ts';
import { parseDuration } from '../model/objects/time.ts';
import type { CheckResult, Inconclusive, Shortest } from '../report/result.ts';
import type { Launcher } from '../run/run.ts';
import { createTrace, type Trace } from '../traces/trace.ts';
import type { CheckHooks } from './check.ts';
import { describeError } from './errors.ts';
import { shrunkTrace } from './shrinking.ts';
import { collectGarbage, heapUse } from './memory.ts';
import { excusedOf } from './totals.ts';
import { strictDoubt, unjudged } from './verdict.ts';

const DEFAULT_MAX_STATES = 1_000_000;
/** With `--time`, only the size of a Map limits the states. */
const MOST_STATES = 16_000_000;
/** Of the heap's limit. The rest is for a Map that doubles, and for the report. */
const HEAP_SHARE = 0.6;
/** What may be left after a collection, so that the next is not due at once. */
const LIVE_SHARE = 0.5;
/** For the search for a shortest counterexample, unless the user asked for all orders. */
const SHORTENING_STEPS = 15_000;
/** For the same again with more faults, which seldom make a shorter way. */
const SECOND_LOOK_STEPS = 3000;
const BREATHE_EVERY_MS = 50;

type Cap = Extract<Inconclusive, 'interrupted' | 'time-cap' | 'state-cap' | 'memory-cap'>;

/** What an earlier search left behind does not count. */
function isHeapFull(): boolean {
  const { used, room } = heapUse();
  if (used <= HEAP_SHARE * room) return false;
  collectGarbage();
  return heapUse().used > LIVE_SHARE * room;
}

class Caps {
  reached: Cap | undefined;
  readonly states: number;
  private readonly deadline: number;
  private readonly signal: AbortSignal | undefined;
  private readonly onBreath: () => void;
  private breathed = performance.now();

  constructor({ time, maxStates }: Loaded['search'], signal: AbortSignal | undefined, onBreath: () => void) {
    this.states = Math.min(maxStates ?? (time === undefined ? DEFAULT_MAX_STATES : Infinity), MOST_STATES);
    this.deadline = performance.now() + (parseDuration(time ?? '') ?? Infinity);
    this.signal = signal;
    this.onBreath = onBreath;
  }

  stop(states: number): boolean {
    if (this.signal?.aborted) this.reached ??= 'interrupted';
    if (states >= this.states) this.reached ??= 'state-cap';
    return this.reached !== undefined;
  }

  readonly pause = async (): Promise<void> => {
    const now = performance.now();
    if (now >= this.deadline) this.reached ??= 'time-cap';
    if (!this.reached && isHeapFull()) this.reached = 'memory-cap';
    if (now - this.breathed < BREATHE_EVERY_MS) return;
    this.breathed = await setImmediate(now);
    this.onBreath();
  };
}

/** First among the runs with no more faults than it has, which is cheaper, and then among all. */
async function shortestOf(
  start: Start,
  found: Recording,
  { faults: most, delays, ...bounds }: Bounds,
  faultsUsed: number,
  caps: Caps,
): Promise<{ best: Recording; shortest: Shortest }> {
  const within = async (known: Recording, faults: number): Promise<{ best: Recording; shortest: Shortest }> => {
    const budget = delays === Infinity ? Infinity : faults === faultsUsed ? SHORTENING_STEPS : SECOND_LOOK_STEPS;
    const stop = ({ states, steps }: Census): boolean => steps > budget || caps.stop(states);
    const { best, atLeast } = await shorten(start, known, { ...bounds, faults }, { stop, pause: caps.pause });
    return { best, shortest: { proven: atLeast === best.finding.length, atLeast, faults } };
  };
  const few = await within(found, faultsUsed);
  if (!few.shortest.proven || faultsUsed === most) return few;
  const all = await within(few.best, most);
  return all.shortest.proven ? all : few;
}

function whyInconclusive(
  loaded: Loaded,
  census: Census,
  cap: Cap | undefined,
  complete: boolean,
): Inconclusive | undefined {
  if (!holdsWorkloads(loaded.scenario)) return 'nothing-to-check';
  if (!complete) return cap ?? 'endless';
  return unjudged(loaded, (id) => census.exercised.has(id)) ?? strictDoubt(loaded);
}

export async function checkExhaustively(
  loaded: Loaded,
  launcher: Launcher,
  hooks: CheckHooks,
  mustStopShrinking: () => Promise<boolean>,
): Promise<CheckResult> {
  const began = performance.now();
  const { scenario, search } = loaded;
  const start = launcher(scenario);
  const census = new Census();
  let visiting: Bounds | undefined;
  const caps = new Caps(search, hooks.signal, () => {
    const { endings: runs, steps, states, failures } = census;
    const stage = visiting ? 'searching' : 'shrinking';
    const exhaustive = visiting && { ...visiting, states };
    hooks.onProgress?.({ stage, fraction: 0, runs, steps, failures: failures.size, exhaustive });
  });

  const wanted = {
    faults: scenario.faults.length > 0 && holdsWorkloads(scenario) ? scenario.maxFaults : 0,
    isFaultsDefault: search.isFaultsDefault,
    delays: search.maxDelays === 'all' ? Infinity : search.maxDelays,
    jumps: search.maxJumps,
    creates: search.maxCreates,
  };
  const {
    bounds,
    complete,
    covered,
    coveredKinds = [],
  } = await widen(start, wanted, census, {
    stop: () => caps.stop(census.states),
    pause: caps.pause,
    onVisit: (these) => (visiting = these),
  }).catch((error: unknown) => {
    if (!census.failed || !visiting) throw error;
    hooks.onWarning?.(`the search ended early, and its findings stand: ${describeError(error)}`);
    caps.reached = 'interrupted';
    return { bounds: { ...visiting, kinds: undefined }, complete: false, covered: [], coveredKinds: [] };
  });
  const faultsUsed = visiting?.faults ?? 0;
  const cap = caps.reached;
  visiting = undefined;

  const { onWarning } = hooks;
  const shrinking = { launcher, among: census.failures.size, mustStop: mustStopShrinking, onWarning };
  const notShortened = (error: unknown): undefined =>
    void onWarning?.(`a trace may not be the shortest: ${describeError(error)}`);
  const traces: Trace[] = [];
  const shortest: (Shortest | undefined)[] = [];
  for (const found of census.failures.values()) {
    const { length, message, kind } = found.finding;
    const origin = { seed: 0, run: 0, length, message };
    const size = { nodes: nodesOf(scenario).length, pods: podsWanted(scenario.objects) };
    const shortened =
      kind === 'safety' && !hooks.unshrunk
        ? await shortestOf(start, found, bounds, faultsUsed, caps).catch(notShortened)
        : undefined;
    const best = createTrace({ scenario, ...(shortened?.best ?? found) }, { ...origin, ...size });
    const isFinal = hooks.unshrunk || shortened?.shortest.proven;
    traces.push(isFinal ? best : await shrunkTrace(best, shrinking));
    shortest.push(shortened?.shortest);
  }

  const inconclusive = census.failed ? undefined : whyInconclusive(loaded, census, cap, complete);
  return {
    verdict: census.failed ? 'violation' : inconclusive ? 'inconclusive' : 'pass',
    inconclusive,
    interrupted: cap === 'interrupted',
    seed: 0,
    runs: census.endings,
    undecided: census.undecided,
    steps: census.steps,
    elapsedMs: Math.round(performance.now() - began),
    properties: scenario.properties.map((id) => ({ id, exercised: census.exercised.get(id) ?? 0 })),
    coverage: [],
    excused: excusedOf(census.excused),
    traces,
    exhaustive: {
      states: census.states,
      complete,
      bounds,
      covered,
      coveredKinds,
      shortest,
      interchangeable: twinsOf(scenario),
    },
  };
}
