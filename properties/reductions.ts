// What an exhaustive visit sees of a scenario, with or without its reductions, in a form that can be compared.
import type { Bounds } from '../explorer/exhaustive/moves.ts';
import { Census, Visit, type VisitOptions } from '../explorer/exhaustive/visit.ts';
import type { Property } from '../invariants/property.ts';
import { listObjects } from '../model/apiserver/store.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { modelLauncher } from '../traces/run.ts';

export interface Sight {
  readonly complete: boolean;
  readonly states: number;
  /** Equal if the reductions are sound. */
  readonly verdicts: Readonly<{
    /** Over all orders, a safety failure comes with its length. */
    failures: readonly string[];
    /** The time and the pods at the end of each fair ending. */
    ends: readonly string[];
  }>;
}

export async function sight(
  scenario: Scenario,
  bounds: Omit<Bounds, 'faults'>,
  without?: VisitOptions['without'],
  mostStates = Infinity,
): Promise<Sight> {
  const ends = new Set<string>();
  const witness: Property = {
    id: 'witness',
    summary: 'Always.',
    explanation: 'It notes how each run ends.',
    atRest({ world: { store, now } }) {
      const pods = listObjects(store, 'Pod').map(({ metadata, spec, status }) => [
        metadata.name,
        spec.nodeName,
        status,
      ]);
      return void ends.add(JSON.stringify([now, pods]));
    },
  };
  const start = modelLauncher({}, [witness])({ ...scenario, properties: [...scenario.properties, witness.id] });
  const census = new Census();
  const options = { without, stop: () => census.states > mostStates };
  const complete = await new Visit(start, { ...bounds, faults: scenario.maxFaults }, census, options).run();
  const failures = [...census.failures].map(([key, { finding }]) =>
    bounds.delays === Infinity && finding.kind === 'safety' ? `${key} ${finding.length}` : key,
  );
  return { complete, states: census.states, verdicts: { failures: failures.sort(), ends: [...ends].sort() } };
}
