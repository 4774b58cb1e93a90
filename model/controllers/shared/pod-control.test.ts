import { expect, test } from 'vitest';
import { boot, node, workload } from '../../testing.ts';
import { apply, fairAction } from '../../transitions.ts';

/** The pods as they are created, when every choice that can be `wanted` is. */
function created(object, wanted: string) {
  const world = boot([node('a'), node('b'), node('c'), object]);
  const pods: any[] = [];
  for (let action; (action = fairAction(world, 0));) {
    apply(world, { ...action, choice: wanted });
    for (const fact of world.facts)
      if (fact.type === 'write' && fact.change.kind === 'Pod' && !fact.change.previous) pods.push(fact.change.next);
  }
  return pods;
}

test('the pods of one batch are created in any order, and the batches in theirs', () => {
  const set = workload('StatefulSet', 'db', { replicas: 4, podManagementPolicy: 'Parallel' });
  const order = (wanted) => created(set, wanted).map(({ metadata }) => metadata.name);
  expect(order('db-2')).toEqual(['db-0', 'db-2', 'db-1', 'db-3']);
  expect(order('db-3')).toEqual(['db-0', 'db-1', 'db-2', 'db-3']);
});

test('a DaemonSet starts on any node', () => {
  const [first] = created(workload('DaemonSet', 'agent'), 'c');
  expect(JSON.stringify(first.spec.affinity)).toContain('"values":["c"]');
});
