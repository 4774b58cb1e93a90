import { describe, expect, it } from 'vitest';
import { api } from '../../model/client/api.ts';
import { nodes } from '../../model/controllers/job/testing.ts';
import { workload } from '../../model/testing.ts';
import { search } from '../../catalogue/testing.ts';

async function causes(options, pod = {}) {
  const objects = [...nodes(2), workload('StatefulSet', 'db', { replicas: 1 }, pod)];
  const found = await search(objects, {
    properties: ['statefulset-at-most-one'],
    runs: 1000,
    failFast: true,
    ...options,
  });
  return found.map(({ cause, object }) => `${object} ${cause}`);
}

describe('statefulset-at-most-one', () => {
  it('holds under the default faults, and under a partition alone', async () => {
    expect(await causes({ runs: 25 })).toEqual([]);
    expect(await causes({ runs: 10, faults: ['node-partition'] })).toEqual([]);
  });

  it('fails under a partition with a forced delete', async () => {
    expect(await causes({ faults: ['node-partition', 'force-delete'] })).toEqual([
      'StatefulSet/default/db force-deleted',
    ]);
  });

  it('fails without a grace period', async () => {
    expect(await causes({ faults: ['pod-delete'] }, { terminationGracePeriodSeconds: 0 })).toEqual([
      'StatefulSet/default/db no-grace-period',
    ]);
  });

  it('fails when the controller does not wait for the kubelet', async () => {
    const broken = { statefulSet: { deletePod: (pod) => api.delete(pod, { gracePeriodSeconds: 0 }) } };
    expect(await causes({ faults: ['rollout'], broken })).toEqual(['StatefulSet/default/db removed-while-running']);
  });
});
