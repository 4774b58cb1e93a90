import { describe, expect, it } from 'vitest';
import { nodes } from '../../model/controllers/job/testing.ts';
import { workload } from '../../model/testing.ts';
import { search } from '../../catalogue/testing.ts';

const db = (spec = {}, pod = {}) => workload('StatefulSet', 'db', { replicas: 2, ...spec }, pod);
const NEVER_READY = { annotations: { 'kubeweave/run': 'never-ready' } };

async function causes(set, options = {}) {
  const found = await search([...nodes(2), set], { faults: ['rollout'], runs: 8, ...options });
  return found.map(({ property, cause }) => `${property} ${cause}`);
}

/** Settles before each. */
function applying(...sets) {
  const operations = sets.flatMap((set, index) => [
    { line: 'settle', verb: 'settle' },
    { line: `apply -f ${index}.yaml`, verb: 'apply', objects: [set] },
  ]);
  return { operations, faults: [], runs: 2 };
}

describe('a StatefulSet', () => {
  it.each([
    ['in order', {}],
    ['down to a partition', { updateStrategy: { rollingUpdate: { partition: 1 } } }],
    ['with OnDelete, which is never stuck', { updateStrategy: { type: 'OnDelete' } }],
  ])('rolls soundly %s', async (_, spec) => {
    expect(await causes(db(spec))).toEqual([]);
  });

  it('breaks its bounds when the controller does not wait for a pod', async () => {
    const broken = { statefulSet: { mayPass: () => true } };
    expect(await causes(db(), { broken, runs: 200, failFast: true })).toEqual(['rollout-bounds max-unavailable']);
  });

  it.each(['OrderedReady', 'Parallel'])(
    'keeps to maxUnavailable from 1.37 with %s, unless it is broken',
    async (podManagementPolicy) => {
      const set = db({ replicas: 3, podManagementPolicy, updateStrategy: { rollingUpdate: { maxUnavailable: 2 } } });
      expect(await causes(set, { kubernetes: '1.37', runs: 8 })).toEqual([]);
      const broken = { statefulSet: { mayPass: () => true } };
      const found = await causes(set, { kubernetes: '1.37', broken, runs: 200, failFast: true });
      expect(found).toEqual(['rollout-bounds max-unavailable']);
    },
  );

  it('does not converge when its first pod is never ready', async () => {
    expect(await causes(db({}, NEVER_READY), { runs: 10 })).toEqual(['replicas-converge never-ready']);
  });

  it('stays stuck after a bad template is taken back, unless it is Parallel', async () => {
    expect(await causes(db(), applying(db({}, NEVER_READY), db()))).toEqual([
      'rollout-completes waits-for-outdated-pod',
    ]);
    const parallel = { podManagementPolicy: 'Parallel' };
    expect(await causes(db(parallel), applying(db(parallel, NEVER_READY), db(parallel)))).toEqual([]);
  });
});
