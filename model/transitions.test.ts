import { freeze } from 'immer';
import { describe, expect, it } from 'vitest';
import { actionOf } from './client/tasks.ts';
import { faults } from './environment/faults/index.ts';
import { boot, node, pod, settle, snapshot, workload } from './testing.ts';
import { apply, enabled, step } from './transitions.ts';

const objects = () => [
  node('node-1'),
  node('node-2'),
  workload('Deployment', 'web', { replicas: 2 }, { cpu: '1' }),
  workload('StatefulSet', 'db', { replicas: 1 }),
  workload('DaemonSet', 'agent'),
  pod('bare'),
];
const start = () => boot(objects(), { faults: faults.map(({ id }) => id) });

// properties/pure-model.test.ts has the laws.
describe('the two pure functions', () => {
  it('no component edits an object in place', () => {
    const world = start();
    for (let rounds = 0; world.agenda.tasks.length > 0; rounds++) {
      for (const { next } of world.store.history) freeze(next, true);
      apply(world, actionOf(world.agenda.tasks[rounds % world.agenda.tasks.length]));
    }
    expect(world.store.revision).toBeGreaterThan(20);
  });

  it('lists each tie between nodes as an action of its own', () => {
    const world = boot([node('node-1'), node('node-2'), pod('web')]);
    apply(world, { actor: 'scheduler', verb: 'deliver', kind: 'Pod', subject: 'default/web' });
    const cycles = enabled(world).filter(({ actor, verb }) => actor === 'scheduler' && verb === 'sync');
    expect(cycles.map(({ choice }) => choice)).toEqual(['node-1', 'node-2']);
    expect(() => step(world, { ...cycles[0], choice: 'node-3' })).toThrow('not enabled');
  });

  it('refuses an action that is not enabled, and changes nothing', () => {
    const world = start();
    settle(world);
    const before = snapshot(world);
    expect(apply(world, { actor: 'scheduler', verb: 'sync', subject: 'default/bare' })).toBeUndefined();
    expect(() => step(world, { actor: 'ending', verb: 'heal' })).toThrow('not enabled');
    expect(snapshot(world)).toBe(before);
  });
});
