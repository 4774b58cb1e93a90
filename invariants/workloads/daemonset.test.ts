import { describe, expect, it } from 'vitest';
import { nodes } from '../../model/controllers/job/testing.ts';
import { node, workload } from '../../model/testing.ts';
import { search } from '../../catalogue/testing.ts';

const SURGE = { updateStrategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } };

async function causes(spec, pod, options, cluster = nodes(2, { cpu: '1' })) {
  const objects = [...cluster, workload('DaemonSet', 'agent', spec, pod)];
  const found = await search(objects, { faults: ['rollout'], runs: 8, ...options });
  return found.map(({ property, cause }) => `${property} ${cause}`);
}

describe('a DaemonSet', () => {
  it.each([
    ['in place', {}],
    ['with surge', SURGE],
    ['with OnDelete, which is never stuck', { updateStrategy: { type: 'OnDelete' } }],
  ])('rolls soundly %s', async (_, spec) => {
    expect(await causes(spec, {}, {})).toEqual([]);
  });

  it.each([
    ['max-unavailable', {}, { maxSurge: 0, maxUnavailable: 2 }],
    ['max-surge', SURGE, { maxSurge: 2, maxUnavailable: 0 }],
  ])('breaks %s when its controller allows one more', async (cause, spec, limits) => {
    const broken = { daemonSet: { rollingLimits: () => limits } };
    expect(await causes(spec, {}, { broken, runs: 200, failFast: true })).toEqual([`rollout-bounds ${cause}`]);
  });

  it('is stuck when a node has no room for the surge', async () => {
    expect(await causes(SURGE, { cpu: '600m' }, { runs: 200, failFast: true })).toEqual([
      expect.stringMatching(/^rollout-completes unschedulable/),
    ]);
  });

  it('converges after pressure, unless its controller leaves failed pods', async () => {
    const options = { faults: ['node-pressure'], runs: 6 };
    expect(await causes({}, {}, options)).toEqual([]);
    const broken = { daemonSet: { mayDeleteFailedPod: () => false } };
    expect(await causes({}, {}, { ...options, broken, runs: 200, failFast: true })).toEqual([
      'replicas-converge keeps-failing',
    ]);
  });

  it('with surge, churns under pressure, and yet converges afterwards', async () => {
    expect(await causes(SURGE, {}, { faults: ['node-pressure'], runs: 6 })).toEqual(['no-churn failed:Evicted']);
  });

  it('is not wanted on a node whose taint it does not tolerate', async () => {
    const cluster = [...nodes(1), node('master', { taints: [{ key: 'k', effect: 'NoSchedule' }] as any })];
    expect(await causes({}, {}, { runs: 2 }, cluster)).toEqual([]);
  });
});
