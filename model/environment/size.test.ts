import { expect, test } from 'vitest';
import { workload } from '../testing.ts';
import { podsWanted } from './size.ts';

test('in a dump, a workload and what it controls count once', () => {
  const dumped = (kind, metadata) => {
    const object = workload(kind, 'web', { replicas: 3 });
    return { ...object, metadata: { ...object.metadata, ...metadata } };
  };
  const owner = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid: 'a', controller: true };
  const replicaSet = dumped('ReplicaSet', { uid: 'b', ownerReferences: [owner] });
  expect(podsWanted([dumped('Deployment', { uid: 'a' }), replicaSet])).toBe(3);
  expect(podsWanted([replicaSet])).toBe(3);
});
