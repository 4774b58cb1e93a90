// What Kubernetes needs in order to keep a promise. A property lists what it assumes, and a violation under a broken
// assumption is excused and counted. Only here may a judge look at the faults of a run.
import type { Action } from '../model/client/actions.ts';
import type { FactOf } from '../model/client/facts.ts';
import type { Breakable, Fault } from '../model/environment/faults/fault.ts';
import type { World } from '../model/environment/world.ts';
import type { Property, Violation } from './property.ts';

/** The objects that a judgement is about. */
export type Subject = Partial<Pick<Violation, 'object' | 'involved'>>;

export interface Assumption<State = unknown> extends Pick<Property<State>, 'id' | 'state' | 'on'> {
  /** What is assumed, as a sentence. */
  readonly summary: string;
  isBroken(subject: Subject, world: World, state: State): boolean;
}

export function brokenAssumption(
  assumed: readonly Assumption[],
  subject: Subject,
  world: World,
): Assumption | undefined {
  return assumed.find((assumption) => assumption.isBroken(subject, world, world.monitors.get(assumption.id)));
}

/** Puts the assumptions that follow a run's facts ahead of the properties, so that they hear each fact first. */
export function withAssumptions(checked: readonly Property[]): Property[] {
  const missing = [...new Set(checked.flatMap(({ assumes = [] }) => assumes))].filter(
    ({ id, on }) => on && !checked.some((property) => property.id === id),
  );
  return [...missing.map(({ id, summary, state, on }) => ({ id, summary, explanation: '', state, on })), ...checked];
}

const faultOf = ({ config }: World, id: string | undefined): Fault | undefined =>
  config.faults.find((fault) => fault.id === id);

/** The faults so far. What the user's own lines did is not among them. */
export function injectedFaults(world: World, test: (fault: Fault) => boolean = () => true): Action[] {
  return world.injected.filter(({ verb }) => {
    const fault = faultOf(world, verb);
    return fault !== undefined && test(fault);
  });
}

/** Whether a request met a fault that breaks the assumption. */
export function metFault({ fate }: FactOf<'request'>, id: Breakable, world: World): boolean {
  return fate !== undefined && faultOf(world, fate)?.breaks.includes(id) === true;
}

/** For an assumption whose state is the ids of the objects for which it is broken. */
export function isAmong({ object, involved = [] }: Subject, _world: World, broken: ReadonlySet<string>): boolean {
  return (object !== undefined && broken.has(object)) || involved.some((id) => broken.has(id));
}

/** Broken for the whole cluster and the rest of the run, by any fault that says so. */
function ofCluster(id: Breakable, summary: string): Assumption {
  return {
    id,
    summary,
    isBroken: (_subject, world) => injectedFaults(world, ({ breaks }) => breaks.includes(id)).length > 0,
  };
}

export const nodesStayUp = ofCluster('nodes-stay-up', 'No node fails, runs short of a resource or is deleted.');

export const controlPlaneSteady = ofCluster(
  'control-plane-steady',
  'No watch breaks, no request fails and no component restarts.',
);

export const freshLists = ofCluster(
  'fresh-lists',
  'No component starts from an old list, or acts after it has lost its lease.',
);

export const specsAsGiven = ofCluster('specs-as-given', 'No spec is one that the search made up.');

export const inputAsGiven = ofCluster(
  'input-as-given',
  'Only your own steps edit or delete a custom resource, or a child of one.',
);
