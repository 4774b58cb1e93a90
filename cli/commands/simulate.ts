import { launcherFor } from '../../check/launcher.ts';
import { InputError } from '../../manifests/input-error.ts';
import { parseTarget } from '../../manifests/lines/targets.ts';
import type { Filter } from '../../model/apiserver/requests.ts';
import { allObjects, type Scenario } from '../../model/environment/scenario.ts';
import { selectableFields } from '../../model/kinds/index.ts';
import { parseFieldSelector } from '../../model/objects/selector-syntax.ts';
import { clusterList, clusterText, remarksText, watchText } from '../../report/cluster/text.ts';
import { observeSimulation, type Watch } from '../../report/cluster/simulation.ts';
import { inputText } from '../../report/input-text.ts';
import { jsonText } from '../../report/terminal.ts';
import type { Format, ScenarioFlags } from '../flags.ts';
import { loadInput } from '../input.ts';
import { Exit, type Io, print, warn } from '../io.ts';

export interface SimulateFlags extends ScenarioFlags {
  readonly format: Format;
  readonly verbose?: boolean;
  readonly watch?: string;
  readonly fieldSelector?: string;
}

const EXITS = { rest: Exit.ok, livelock: Exit.violation, undecided: Exit.undecided };

function parseFilter(kind: string, text: string): Filter {
  const place = { file: '--field-selector' };
  const fieldSelector = parseFieldSelector(text);
  if (typeof fieldSelector === 'string') throw new InputError(fieldSelector, place);
  const known = selectableFields(kind);
  const unknown = fieldSelector.find(({ field }) => !known.includes(field));
  if (unknown)
    throw new InputError(`a ${kind} cannot be selected by ${unknown.field}, only by ${known.join(', ')}`, place);
  return { fieldSelector };
}

function parseWatch({ watch, fieldSelector }: SimulateFlags, scenario: Scenario): Watch | undefined {
  if (watch === undefined) {
    if (fieldSelector !== undefined) throw new InputError('--field-selector needs --watch, such as --watch pods');
    return undefined;
  }
  const target = parseTarget(`${watch}/any`, allObjects(scenario));
  if (typeof target === 'string') throw new InputError(`there is no kind "${watch}"`, { file: '--watch' });
  return {
    kind: target.kind,
    filter: fieldSelector === undefined ? undefined : parseFilter(target.kind, fieldSelector),
  };
}

export async function simulate(inputs: readonly string[], flags: SimulateFlags, io: Io): Promise<Exit> {
  const loaded = loadInput(inputs, flags);
  const watch = parseWatch(flags, loaded.scenario);
  const launcher = await launcherFor(loaded.scenario, { onWarning: (message) => warn(io, message) });
  const simulation = await observeSimulation(loaded.scenario, watch, launcher);
  if (flags.format === 'json') {
    const events = simulation.events.map(({ type, object }) => ({ type, object }));
    io.stdout.write(jsonText(watch ? events : clusterList(simulation)));
  } else {
    print(io.stdout, (terminal) =>
      watch ? watchText(terminal, simulation, watch) : clusterText(terminal, simulation),
    );
  }
  // As with kubectl, standard output holds the objects alone.
  print(io.stderr, (terminal) => {
    const lines = [...inputText(terminal, loaded, flags.verbose ?? false), ...remarksText(terminal, simulation)];
    return lines.length > 0 ? ['', ...lines] : [];
  });
  return simulation.crashes.length > 0 ? Exit.violation : EXITS[simulation.outcome];
}
