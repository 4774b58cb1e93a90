// The properties of the scheduler's cache. Each is judged here on a cache that was spoilt behind the facts' back;
// catalogue/catalogue.test.ts has the search find the defects that break them.
import { describe, expect, it } from 'vitest';
import { restartProcess } from '../../model/client/process.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import { charge, refund } from '../../model/scheduler/snapshot.ts';
import { cluster, create, memoryOf, nodeOf, patch, remove, stored } from '../../model/scheduler/testing.ts';
import { fairTask } from '../../model/client/agenda.ts';
import { actionOf } from '../../model/client/tasks.ts';
import { node, pod } from '../../model/testing.ts';
import { apply } from '../../model/transitions.ts';
import { noDoubleCount } from './no-double-count.ts';
import { noOvercommit } from './no-overcommit.ts';
import { terminalPodsReleased } from './terminal-pods-released.ts';
import { terminatingPodsHeld } from './terminating-pods-held.ts';

const big = (name, more = {}) => pod(name, { cpu: '1', ...more });

function monitor(property: any, pods, broken = {}) {
  const world = cluster(
    [node('a', { cpu: '1', pods: '3' }), ...pods],
    { faults: ['reply-lost'] },
    { scheduler: broken },
  );
  const judge = { world, state: property.state?.(world), exercised() {} };
  const causes: string[] = [];
  const look = () => {
    for (const fact of world.facts.splice(0))
      for (const { cause } of [property.on[fact.type]?.(fact, judge) ?? []].flat()) causes.push(cause);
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
    return [...new Set(causes)];
  };
  const lose = (name) =>
    refund(memoryOf(world).snapshot, memoryOf(world).cached.get(stored(world, name).metadata.uid).pod, 'a');
  return { world, act, run, lose };
}

describe('no-double-count', () => {
  it('notices totals that are not the sum of the pods', () => {
    const { world, run } = monitor(noDoubleCount, [pod('p')]);
    memoryOf(world).snapshot.nodes.get('a').requested = { cpu: 5 };
    expect(run()).toEqual(['totals-differ']);
  });

  it('notices a pod that is on its node twice', () => {
    const { world, run } = monitor(noDoubleCount, [pod('p')]);
    charge(memoryOf(world).snapshot, stored(world, 'p'), 'a');
    expect(run()).toEqual(['counted-twice']);
  });
});

describe('no-overcommit', () => {
  it.each(['seen', 'told', 'listed'])('holds the scheduler to a pod that it has %s', (how) => {
    const { world, run, lose } = monitor(noOvercommit, [big('p', how === 'told' ? {} : { nodeName: 'a' })]);
    if (how === 'listed') restartProcess(world, SCHEDULER);
    create(world, big('q'));
    run(SCHEDULER);
    if (how === 'told') {
      apply(world, { actor: SCHEDULER, verb: 'sync', subject: 'default/p' });
      apply(world, { actor: SCHEDULER, verb: 'send', subject: 'default/p' });
    }
    lose('p');
    expect(run('scheduler Pod')).toEqual(['scheduler-overcommits']);
  });

  it.each([
    [2, []],
    [3, ['scheduler-overcommits']],
  ])('counts the pods themselves: one more beside %i, where 3 fit', (count, causes) => {
    const bound = ['p', 'q', 'r'].slice(0, count).map((name) => pod(name, { nodeName: 'a' }));
    const { world, run, lose } = monitor(noOvercommit, bound);
    run();
    lose('p');
    create(world, pod('last'));
    expect([run(), nodeOf(world, 'last')]).toEqual([causes, 'a']);
  });

  it('does not hold it to a bind whose reply was lost', () => {
    const { world, act, run } = monitor(noOvercommit, [big('p'), big('q')]);
    run(SCHEDULER);
    for (const verb of ['sync', 'reply-lost']) act({ actor: SCHEDULER, verb, subject: 'default/p' });
    expect([run('scheduler Pod'), nodeOf(world, 'p'), nodeOf(world, 'q')]).toEqual([[], 'a', 'a']);
  });

  it('lets a pod join a node that is overfull of what it does not request', () => {
    const { world, run } = monitor(noOvercommit, [pod('p', { cpu: '2', nodeName: 'a' }), pod('q', { memory: '1Gi' })]);
    expect([run(), nodeOf(world, 'q')]).toEqual([[], 'a']);
  });
});

describe('terminal-pods-released', () => {
  it.each([
    [{}, []],
    [{ podFilter: undefined }, ['terminal-pod-counted']],
  ])('with %o judges only once the watch has caught up', (broken, causes) => {
    const { world, run } = monitor(terminalPodsReleased, [big('p')], broken);
    run();
    patch(world, 'Pod', 'p', { status: { phase: 'Failed', reason: 'Evicted' } });
    expect([run('scheduler Pod'), run()]).toEqual([[], causes]);
  });
});

describe('terminating-pods-held', () => {
  it.each([false, true])('looks at the cache as the deletion begins (pod lost: %s)', (lost) => {
    const { world, run, lose } = monitor(terminatingPodsHeld, [big('p')]);
    run();
    if (lost) lose('p');
    remove(world, 'p', { grace: 30 });
    expect(run('scheduler Pod')).toEqual(lost ? ['terminating-pod-not-counted'] : []);
  });
});
