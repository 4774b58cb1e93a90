import { expect, test } from 'vitest';
import { start } from '../../model/controllers/shared/testing.ts';
import { all, workload } from '../../model/testing.ts';
import { missesOwnScaling } from './own-writes.ts';

const world = start(['a', 'b'].map((name) => workload('ReplicaSet', name, { replicas: 2 })));
const [a, b] = all(world, 'ReplicaSet');
const seenAs = (set, replicas, availableReplicas) => ({ ...set, spec: { replicas }, status: { availableReplicas } });

test.each([
  ['a scale-down beside a sibling that is already smaller', a, 1, seenAs(b, 3, 3), true],
  ['a scale-down beside a sibling as it is', a, 1, b, false],
  ['a scale-down of a set that is itself stale', seenAs(a, 3, 3), 2, b, false],
  ['a scale-up of a set that still counts shed pods', seenAs(a, 2, 3), 3, b, true],
  ['a scale-up of a set that counts only its own', seenAs(a, 2, 2), 3, b, false],
])('whether the controller is blind in %s', (_name, replicaSet, to, sibling, blind) => {
  const fact = { type: 'replicaset-scaling', replicaSet, to, known: [replicaSet, sibling] } as const;
  expect(missesOwnScaling(fact, world)).toBe(blind);
});
