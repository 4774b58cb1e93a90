import fc from 'fast-check';
import { freeze } from 'immer';
import { describe, expect, it } from 'vitest';
import { actionOf } from './client/tasks.ts';
import { faults } from './environment/faults/index.ts';
import { fork } from './fork.ts';
import { boot, node, pod, settle, workload } from './testing.ts';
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

/** All that can differ between two worlds, without the cycles. */
function snapshot(world) {
  const plain = (value) =>
    JSON.stringify(value, (_field, inner) => (inner instanceof Map || inner instanceof Set ? [...inner] : inner));
  return plain({
    now: world.now,
    tables: [...world.store.tables].map(([kind, table]) => [kind, table.objects]),
    timers: world.timers.map(({ at, workQueue, key }) => [at, workQueue.actor, key]),
    tasks: world.agenda.tasks.map((task) => actionOf(task)),
    informers: [...world.processes.values()].flatMap(({ informers }) =>
      [...informers.values()].map(({ cache, pending }) => [cache.objects, pending]),
    ),
    requests: [...world.workQueues.values()].flatMap(({ items }) =>
      [...items.values()].map(({ key, request, dirty }) => [key, request, dirty]),
    ),
    machines: world.machines,
  });
}

/** The oracle for the agenda: every component's possible steps, found by looking at all of them. */
function scanForTasks(world) {
  const found: string[] = [];
  for (const { name, informers, workQueues } of world.processes.values()) {
    for (const { kind, pending, broken } of informers.values()) {
      if (pending.length > 0) found.push(`${name} deliver ${kind} ${pending[0].key}`);
      if (broken) found.push(`${name} relist ${kind} undefined`);
    }
    for (const { actor, items } of workQueues)
      for (const { key, stage } of items.values()) found.push(`${actor} ${stage} undefined ${key}`);
  }
  return found.sort();
}

describe('the two pure functions', () => {
  it('step leaves its input as it was, and agrees with applying in place', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(), { minLength: 150, maxLength: 150 }), (picks) => {
        const owned = start();
        let pure = start();
        picks.forEach((pick, index) => {
          const { tasks } = pure.agenda;
          const actions = index % 30 === 29 || tasks.length === 0 ? enabled(pure) : tasks.map((task) => actionOf(task));
          const action = actions[pick % actions.length];
          if (!action) return;
          const before = snapshot(pure);
          const next = step(pure, action);
          expect(snapshot(pure)).toBe(before);
          expect(apply(owned, action)).toBeDefined();
          expect(snapshot(next)).toBe(snapshot(owned));
          const listed = owned.agenda.tasks.map((task) => actionOf(task));
          expect(listed.map(({ actor, verb, kind, subject }) => `${actor} ${verb} ${kind} ${subject}`).sort()).toEqual(
            scanForTasks(owned),
          );
          pure = next;
        });
      }),
      { seed: 7, numRuns: 3, endOnFailure: true },
    );
  });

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
  });

  it('refuses an action that is not enabled, and changes nothing', () => {
    const world = start();
    settle(world);
    const before = snapshot(fork(world));
    expect(apply(world, { actor: 'scheduler', verb: 'sync', subject: 'default/bare' })).toBeUndefined();
    expect(() => step(world, { actor: 'ending', verb: 'heal' })).toThrow('not enabled');
    expect(snapshot(world)).toBe(before);
  });
});
