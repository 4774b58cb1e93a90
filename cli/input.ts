// From a command's operands and flags to a loaded scenario.
import { InputError } from '../manifests/input-error.ts';
import type { Loaded } from '../manifests/input.ts';
import { loadScenario } from '../manifests/load.ts';
import { unknown } from '../manifests/nearest.ts';
import type { Defect } from '../model/defects/defect.ts';
import { defects } from '../model/defects/index.ts';
import { type ScenarioFlags, scenarioOptions } from './flags.ts';
import { packagePath } from './package.ts';

function onlyDefect([bug, ...others]: readonly string[]): Defect {
  if (bug === undefined)
    throw new InputError('no input: name a file or a folder of manifests, or - for standard input');
  if (others.length > 0) throw new InputError('several bugs have no scenario in common: name an input');
  const defect = defects.find(({ id }) => id === bug);
  if (defect) return defect;
  throw new InputError(
    unknown(
      'bug',
      bug,
      defects.map(({ id }) => id),
    ),
    { file: '--bug' },
  );
}

/** With no input, a defect runs on its own scenario, against the property that it breaks. */
export function loadInput(inputs: readonly string[], flags: ScenarioFlags): Loaded {
  const options = scenarioOptions(flags);
  if (inputs.length > 0) return loadScenario(inputs, options);
  const { id, breaks } = onlyDefect(flags.bug ?? []);
  const properties = options.properties ?? (options.skip ? undefined : [breaks]);
  return loadScenario([packagePath(`catalogue/scenarios/bugs/${id}.yaml`)], { ...options, properties });
}
