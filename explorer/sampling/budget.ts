// How long a search goes on when the user does not say. It always does its planned runs. How many random ones are
// worth having depends on whether anything in the scenario can lose a race.
import { properties } from '../../invariants/index.ts';
import type { Property } from '../../invariants/property.ts';
import { unpromisedProperties } from '../../invariants/unpromised/index.ts';
import { defaultFaults } from '../../model/environment/faults/index.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { DEFAULT_RELEASE } from '../../model/releases/numbers.ts';

/**
 * `mistakes`: the components are known to keep these properties under these faults, so only the input can be wrong.
 * `mistakes-in-steps`: the same, but the user's steps can race with each other and with the components.
 * `races`: that is not known. `known-race`: some component is known not to.
 */
export type Target = 'mistakes' | 'mistakes-in-steps' | 'races' | 'known-race';

export interface Progress {
  readonly runs: number;
  /** In steps. */
  readonly effort: number;
  /** The runs up to the last that reached something new. */
  readonly novelRuns: number;
  readonly failed: boolean;
}

/** A search for mistakes ends after this many runs in a row that reach nothing new. */
const PATIENCE: Partial<Record<Target, number>> = { mistakes: 100, 'mistakes-in-steps': 400 };
/** A few seconds for a small input. */
const RACE_STEPS = 160_000;
/** A big input's runs are long. It gets this many all the same, up to ten times the steps. */
const FEWEST_RUNS = 200;
/** While a race that is known to be there has not shown. */
const KNOWN_RACE_FACTOR = 4;

export function targetOf(scenario: Scenario): Target {
  const { bugs, controller, ownProperties = [], ownWebhooks = [], kubernetes, faults } = scenario;
  if (controller !== undefined || ownProperties.length + ownWebhooks.length > 0) return 'races';
  const isUnpromised = unpromisedProperties.some(({ id }) => scenario.properties.includes(id));
  if (bugs.length > 0 || isUnpromised) return 'known-race';
  const isExtra = ({ id, offByDefault }: Property): boolean =>
    offByDefault === true && scenario.properties.includes(id);
  const isProven = faults.every((id) => defaultFaults.includes(id)) && !properties.some(isExtra);
  if (!isProven || kubernetes !== DEFAULT_RELEASE) return 'races';
  return scenario.operations.length > 0 ? 'mistakes-in-steps' : 'mistakes';
}

/** From 0. At 1 or more the search is over. */
export function defaultSpent(target: Target, { runs, effort, novelRuns, failed }: Progress): number {
  const steps = effort / RACE_STEPS / (target === 'known-race' && !failed ? KNOWN_RACE_FACTOR : 1);
  const ofRaces = Math.min(steps, Math.max(runs / FEWEST_RUNS, steps / 10));
  return Math.max(ofRaces, runs / (novelRuns + (PATIENCE[target] ?? Infinity)));
}
