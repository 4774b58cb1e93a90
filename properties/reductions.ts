// What an exhaustive visit sees of a scenario, with or without its reductions, in a form that can be compared.
import type { Bounds } from '../explorer/exhaustive/moves.ts';
import { twinsOf } from '../explorer/exhaustive/symmetry.ts';
import { Census, Visit, type VisitOptions } from '../explorer/exhaustive/visit.ts';
import type { Property } from '../invariants/property.ts';
import { listObjects } from '../model/apiserver/store.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { modelLauncher } from '../traces/run.ts';

export interface Sight {
  readonly complete: boolean;
  readonly states: number;
  readonly steps: number;
  /** One for each distinct state in which no component has work. */
  readonly endings: number;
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
  const twins = twinsOf(scenario);
  const witness: Property = {
    id: 'witness',
    summary: 'Always.',
    explanation: 'It notes how each run ends.',
    atRest({ world: { store, now } }) {
      const met: string[] = [];
      // Interchangeable nodes are known by the order in which they come up. A pod's address tells its node.
      const alias = (node: string): string => {
        const group = twins.findIndex((nodes) => nodes.includes(node));
        if (!met.includes(node)) met.push(node);
        return group < 0 ? node : `${group}.${met.indexOf(node)}`;
      };
      const pods = listObjects(store, 'Pod').map(({ metadata, spec, status }) => [
        metadata.name,
        spec.nodeName && alias(spec.nodeName),
        twins.length > 0 ? { ...status, podIP: undefined } : status,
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
  const { states, steps, endings } = census;
  return { complete, states, steps, endings, verdicts: { failures: failures.sort(), ends: [...ends].sort() } };
}
