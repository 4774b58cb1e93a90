// `--survive`: what each Service must stay available through.
import { zoneOf } from '../../model/environment/faults/zones.ts';
import { HAZARDS } from '../../model/environment/hazards.ts';
import { allObjects, type Scenario } from '../../model/environment/scenario.ts';
import { isKind } from '../../model/objects/kinds.ts';
import { ZONE_LABEL } from '../../model/objects/node.ts';
import { selectorOf } from '../../model/objects/service.ts';
import { InputError } from '../input-error.ts';
import { unknown } from '../nearest.ts';
import type { Options } from './options.ts';

const ALL = 'all';

/** Absent if none is asked for. */
export function hazardsOf(options: Options): string[] | undefined {
  const { survive = [] } = options;
  const known: string[] = [...HAZARDS, ALL];
  const index = survive.findIndex((each) => !known.includes(each));
  if (index >= 0)
    throw new InputError(unknown('thing to survive', survive[index] ?? '', known), options.placeOf('survive', index));
  return survive.length > 0 ? HAZARDS.filter((each) => survive.includes(each) || survive.includes(ALL)) : undefined;
}

/** A gate that could judge nothing must not pass. `all` is content with what the input has. */
export function refuseIdleGate(options: Options, input: Pick<Scenario, 'objects' | 'operations' | 'controller'>): void {
  const { survive = [], maxFaults } = options;
  const refuse = (hazard: string, cause: string): void => {
    if (survive.includes(hazard)) throw new InputError(cause, options.placeOf('survive', survive.indexOf(hazard)));
  };
  if (input.operations.every(({ verb }) => verb === 'wait' || verb === 'settle'))
    refuse('steps', 'there are no steps to survive; give some with --upgrade, --then or --do');
  if (!allObjects(input).some((object) => isKind(object, 'Node') && zoneOf(object) !== undefined))
    refuse('zone-loss', `there is no zone to lose, as no Node has the label ${ZONE_LABEL}`);
  const hasService = allObjects(input).some((object) => isKind(object, 'Service') && selectorOf(object) !== undefined);
  if (!hasService && input.controller === undefined)
    for (const hazard of survive) refuse(hazard, 'it judges Services that select pods, and the input has none');
  if (maxFaults === 0)
    for (const hazard of survive) if (hazard !== 'steps') refuse(hazard, `${hazard} cannot happen with --max-faults 0`);
}
