import type { Trace } from '../traces/trace.ts';
import type { Availability } from './availability.ts';

/** Why a check has no verdict. report/check-report.ts has a sentence for each. */
export type Inconclusive =
  | 'time-cap'
  | 'state-cap'
  | 'memory-cap'
  | 'endless'
  | 'interrupted'
  | 'no-rest'
  | 'no-run'
  | 'uncovered'
  | 'nothing-judged'
  | 'unexercised'
  | 'controller-idle'
  | 'nothing-to-check'
  | 'unmodelled'
  | 'lacking-shards';

/** No run with at most `faults` faults fails in the same way in fewer than `atLeast` steps. */
export type Shortest = Readonly<{ proven: boolean; atLeast: number; faults: number }>;

/** What `--exhaustive` covered. Infinity delays are all orders. */
export interface Exhaustion {
  readonly states: number;
  /** Every state within `bounds` was visited. */
  readonly complete: boolean;
  readonly bounds: Readonly<{ faults: number; delays: number; jumps: number; creates: number }>;
  /** The most delays that were covered completely, with at most 0, 1... faults. */
  readonly covered: readonly number[];
  /** Where one fault was not covered in every order: the kinds for which it was. */
  readonly coveredKinds: readonly string[];
  /** Groups of nodes that differ only in name. Of the runs that mirror each other, one was taken. */
  readonly interchangeable: readonly (readonly string[])[];
  /** For each trace that is of a safety failure. */
  readonly shortest: readonly (Shortest | undefined)[];
}

/** The faults that can strike a workload, by whether one did in a run that was judged. */
export interface Coverage {
  readonly object: string;
  readonly tried: readonly string[];
  readonly untried: readonly string[];
}

/** In how many runs a violation was not reported, because this assumption of its property did not hold. */
export interface Excused {
  readonly property: string;
  readonly assumption: string;
  readonly runs: number;
}

export interface CheckResult {
  readonly verdict: 'pass' | 'violation' | 'inconclusive';
  readonly inconclusive?: Inconclusive;
  /** The search was cut short, whatever the verdict. */
  readonly interrupted: boolean;
  readonly seed: number;
  readonly runs: number;
  /** Runs whose ending ran out of steps. */
  readonly undecided: number;
  readonly steps: number;
  readonly elapsedMs: number;
  /** `exercised` counts the runs in which the property had something to judge. */
  readonly properties: readonly { readonly id: string; readonly exercised: number }[];
  /** Empty with `--exhaustive`, whose bounds say what it covered. */
  readonly coverage: readonly Coverage[];
  readonly excused: readonly Excused[];
  /** Absent if it was not measured: in a part of a check, after an interrupt, or for a cluster that never rests. */
  readonly availability?: readonly Availability[];
  /** Whether the user's controller reached the model, if there is one. */
  readonly controllerConnected?: boolean;
  /** What it asked for in any run, as `GROUP RESOURCE VERB`. */
  readonly accesses?: readonly string[];
  /** One shrunk counterexample for each distinct failure, accepted ones included. */
  readonly traces: readonly Trace[];
  /** With it, `runs` counts the fair endings, and `exercised` those and the moves. */
  readonly exhaustive?: Exhaustion;
}
