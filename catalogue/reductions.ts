// What an exhaustive search sees of a scenario, with or without its reductions, in a form that can be compared.
import { Census } from '../explorer/exhaustive/census.ts';
import { DecoupledSearch } from '../explorer/exhaustive/decoupled/search.ts';
import type { Bounds } from '../explorer/exhaustive/moves.ts';
import { twinsOf } from '../explorer/exhaustive/symmetry.ts';
import { Visit, type VisitOptions } from '../explorer/exhaustive/visit.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { modelLauncher } from '../run/run.ts';
import { endWitness, stepWitnesses } from './witnesses.ts';

export interface Sight {
  readonly complete: boolean;
  readonly states: number;
  readonly steps: number;
  /** One for each distinct state in which no component has work. */
  readonly endings: number;
  /** Equal if the reductions are sound. */
  readonly verdicts: Readonly<{
    /** Over all orders of whole worlds, a safety failure comes with its length. */
    failures: readonly string[];
    /** The time and the pods at the end of each fair ending. */
    ends: readonly string[];
    /** From `sightApart`: each write and delivery that can happen, with the store at that moment. */
    moments: readonly string[];
  }>;
}

type Limits = Omit<Bounds, 'faults'>;

async function look(
  scenario: Scenario,
  limits: Limits,
  method: VisitOptions['without'] | 'decoupled',
  mostStates: number,
  seesSteps: boolean,
): Promise<Sight> {
  const ends = new Set<string>();
  const twins = twinsOf(scenario);
  const witnesses = [endWitness(twins, ends), ...(seesSteps ? stepWitnesses(twins) : [])];
  const ids = witnesses.map(({ id }) => id);
  const start = modelLauncher({}, witnesses)({ ...scenario, properties: [...scenario.properties, ...ids] });
  const census = new Census();
  const bounds = { ...limits, faults: scenario.maxFaults };
  const stop = (): boolean => census.states > mostStates;
  const search =
    method === 'decoupled'
      ? new DecoupledSearch(start, await start(), bounds, census, { stop })
      : new Visit(start, bounds, census, { without: method, stop });
  const complete = await search.run();
  const [failures, moments]: [string[], string[]] = [[], []];
  for (const [key, { finding }] of census.failures) {
    const isShortest = bounds.delays === Infinity && !seesSteps && finding.kind === 'safety';
    (ids.includes(finding.property) ? moments : failures).push(isShortest ? `${key} ${finding.length}` : key);
  }
  const { states, steps, endings } = census;
  const verdicts = { failures: failures.sort(), ends: [...ends].sort(), moments: moments.sort() };
  return { complete, states, steps, endings, verdicts };
}

/** Of the search over whole worlds. */
export function sight(
  scenario: Scenario,
  limits: Limits,
  without?: VisitOptions['without'],
  mostStates = Infinity,
): Promise<Sight> {
  return look(scenario, limits, without, mostStates, false);
}

/**
 * Of the decoupled search, which may throw `Coupled`, and of one that takes every step of whole worlds by itself. Only
 * the second keeps to the bound on delays.
 */
export async function sightApart(
  scenario: Scenario,
  limits: Limits,
  mostStates = Infinity,
): Promise<[decoupled: Sight, plain: Sight]> {
  return [
    await look(scenario, { ...limits, delays: Infinity }, 'decoupled', mostStates, true),
    await look(scenario, limits, 'merging', mostStates, true),
  ];
}
