// Every known failure. Each is benchmarked, and saved in traces/saved/. Each that a default search finds is tested for that.
import { resolve } from 'node:path';
import type { Loaded, ScenarioOptions } from '../manifests/input.ts';
import { loadScenario } from '../manifests/load.ts';
import { defectsAfterTuning } from '../model/defects/after-tuning.ts';
import { defects } from '../model/defects/index.ts';
import { type StockFailure, stockFailures } from './stock-failures.ts';

export interface KnownFailure extends Omit<StockFailure, 'status'> {
  /** A `defect` needs its `--bug`. */
  readonly status: StockFailure['status'] | 'defect';
  /** For a defect: Kubernetes 1.34 still has it. */
  readonly open?: boolean;
  /** The search was never tuned against it. */
  readonly afterTuning?: boolean;
  /** Its scenario, from the project's root. */
  readonly input: string;
  readonly bugs: readonly string[];
}

export const knownFailures: readonly KnownFailure[] = [
  ...defects.map(({ id, summary, breaks, report, open, missed }): KnownFailure => {
    return {
      id,
      status: 'defect',
      summary,
      breaks,
      report,
      open,
      missed,
      afterTuning: defectsAfterTuning.some((each) => each.id === id),
      input: `catalogue/scenarios/bugs/${id}.yaml`,
      bugs: [id],
    };
  }),
  ...stockFailures.map((failure) => ({ ...failure, input: `catalogue/scenarios/stock/${failure.id}.yaml`, bugs: [] })),
];

/** Those that a default search finds. */
export const catalogue: readonly KnownFailure[] = knownFailures.filter(({ missed }) => !missed);

export function loadFailure(
  { input, bugs, breaks }: Pick<KnownFailure, 'input' | 'bugs' | 'breaks'>,
  options: ScenarioOptions = {},
  root = '.',
): Loaded {
  return loadScenario([resolve(root, input)], { bugs, properties: [breaks], ...options });
}
