// The trace format. docs/traces.md describes it; a change to it needs a new FORMAT and a migration in read-trace.ts.
import type { Action } from '../model/client/actions.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import type { Finding } from '../run/finding.ts';

export const FORMAT = 1;
/** Raise this whenever a change to the model can alter which steps a run takes. Replay is strict only within a version. */
export const MODEL_VERSION = 3;

/** A failure, and all that it takes to bring it about. */
export interface Counterexample {
  readonly scenario: Scenario;
  /** For a safety failure, every step. For any other, the chosen part: replay derives the fair ending again. */
  readonly actions: readonly Action[];
  readonly finding: Finding;
}

/** How the search first met the failure, before shrinking. */
export interface Origin {
  readonly seed: number;
  readonly run: number;
  readonly length: number;
  readonly nodes: number;
  readonly pods: number;
  readonly message: string;
}

export interface Trace extends Counterexample {
  readonly apiVersion: 'kubeweave/v1';
  readonly kind: 'Trace';
  readonly format: number;
  readonly modelVersion: number;
  readonly origin: Origin;
}

export function createTrace({ scenario, actions, finding }: Counterexample, origin: Origin): Trace {
  return {
    apiVersion: 'kubeweave/v1',
    kind: 'Trace',
    format: FORMAT,
    modelVersion: MODEL_VERSION,
    finding,
    origin,
    actions,
    scenario,
  };
}
