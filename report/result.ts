import type { Trace } from '../traces/trace.ts';

/** `no-rest`: every run used up its steps. `unmodelled`: with `--strict`. */
export type Inconclusive = 'interrupted' | 'no-rest' | 'nothing-to-check' | 'unmodelled';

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
  /** One shrunk counterexample for each distinct failure, accepted ones included. */
  readonly traces: readonly Trace[];
}
