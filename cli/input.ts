// From a command's operands and flags to a loaded scenario.
import { InputError } from '../manifests/input-error.ts';
import type { Loaded } from '../manifests/input.ts';
import { loadScenario } from '../manifests/load.ts';
import { unknown } from '../manifests/nearest.ts';
import { defects } from '../model/defects/index.ts';
import { type ScenarioFlags, scenarioOptions } from './flags.ts';
import { packagePath } from './package.ts';

function ownScenario([bug, ...others]: readonly string[]): string {
  if (bug === undefined)
    throw new InputError('no input: name a file or a folder of manifests, or - for standard input');
  if (others.length > 0) throw new InputError('several bugs have no scenario in common: name an input');
  const known = defects.map(({ id }) => id);
  if (!known.includes(bug)) throw new InputError(unknown('bug', bug, known), { file: '--bug' });
  return packagePath(`properties/scenarios/bugs/${bug}.yaml`);
}

export function loadInput(inputs: readonly string[], flags: ScenarioFlags): Loaded {
  return loadScenario(inputs.length > 0 ? inputs : [ownScenario(flags.bug ?? [])], scenarioOptions(flags));
}
