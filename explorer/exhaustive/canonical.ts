// Canonical forms: plain data that is equal for memories which lead to the same steps and verdicts. They only save
// states. A memory that has no entry here is compared whole.
import { noLostDelete } from '../../invariants/control-plane/no-lost-delete.ts';
import type { Property } from '../../invariants/property.ts';
import { noDoubleCount } from '../../invariants/scheduler/no-double-count.ts';
import { noOvercommit } from '../../invariants/scheduler/no-overcommit.ts';
import { uidOf } from '../../model/objects/meta.ts';
import type { Groups } from '../../model/scheduler/groups.ts';
import type { SchedulerMemory } from '../../model/scheduler/memory.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';

type Form = (state: unknown) => unknown;

const byKey = ([a]: readonly [string, unknown], [b]: readonly [string, unknown]): number => (a < b ? -1 : 1);

function form<State>({ id }: Property<State>, of: (state: State) => unknown): [string, Form] {
  return [id, of as Form];
}

const OF_PROPERTIES = new Map([
  form(noLostDelete, ({ unchecked, checked }) =>
    unchecked.size + checked.length === 0
      ? undefined
      : [
          [...unchecked].flatMap(([lane, objects]) => objects.map((object) => `${lane} ${uidOf(object)}`)).sort(),
          [...new Set(checked.map(({ process, kind, object }) => `${process} ${kind} ${uidOf(object)}`))].sort(),
        ],
  ),
  form(noDoubleCount, (state) => [...state].sort(byKey)),
  form(noOvercommit, (state) =>
    [...state]
      .filter(([, pods]) => pods.size > 0)
      .sort(byKey)
      .map(([node, pods]) => [node, ...[...pods.keys()].sort()]),
  ),
]);

export function canonicalState(property: string, state: unknown): unknown {
  const of = OF_PROPERTIES.get(property);
  return of ? of(state) : state;
}

/** Which pod is a group's sample, and in which order its nodes were counted, makes no difference. */
function tallies({ all }: Groups): (string | number)[] {
  const found: (string | number)[] = [];
  for (const [signature, { counts }] of all) {
    found.push(signature, counts.size);
    for (const node of [...counts.keys()].sort())
      found.push(node, counts.get(node)?.all ?? 0, counts.get(node)?.live ?? 0);
  }
  return found;
}

export function canonicalMemory(controller: string, memory: unknown): unknown {
  if (controller !== SCHEDULER) return memory;
  const { snapshot } = memory as SchedulerMemory;
  return { ...(memory as SchedulerMemory), snapshot: { ...snapshot, groups: tallies(snapshot.groups) } };
}
