// One property, fed the facts of a cluster in which only the scheduler runs and a test may spoil its cache.
import { expect } from 'vitest';
import { fairTask } from '../../model/client/agenda.ts';
import { actionOf } from '../../model/client/tasks.ts';
import { refund } from '../../model/scheduler/snapshot.ts';
import { cluster, memoryOf, stored } from '../../model/scheduler/testing.ts';
import { node, pod } from '../../model/testing.ts';
import { apply } from '../../model/transitions.ts';

export const big = (name, more = {}) => pod(name, { cpu: '1', ...more });

export function monitor(property: any, pods, broken = {}) {
  const world = cluster(
    [node('a', { cpu: '1', pods: '3' }), ...pods],
    { faults: ['reply-lost'] },
    { scheduler: broken },
  );
  const judge = { world, state: property.state?.(world), exercised() {} };
  const violations: any[] = [];
  const look = () => {
    for (const fact of world.facts.splice(0)) violations.push(...[property.on[fact.type]?.(fact, judge) ?? []].flat());
  };
  const act = (action) => {
    look();
    expect(apply(world, action)).toBeDefined();
    look();
  };
  /** Runs fairly while the lane `held` stands still, and gives the causes so far. */
  const run = (held?: string) => {
    look();
    const next = () => fairTask(world.agenda, ({ lane }) => lane !== held);
    for (let task = next(); task; task = next()) act(actionOf(task));
    return [...new Set(violations.map(({ cause }) => cause))];
  };
  const lose = (name) =>
    refund(memoryOf(world).snapshot, memoryOf(world).cached.get(stored(world, name).metadata.uid).pod, 'a');
  const at = (moment) => [property[moment](judge) ?? []].flat().map(({ cause }) => cause);
  return { world, act, run, lose, at, violations };
}
