// The scheduler, the kubelet, quotas and the properties all share these sums, so no property could see a wrong one.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { insufficientResources, podRequests, qosClassOf } from './resources.ts';

const container = (millicores, more = {}): any => ({ resources: { requests: { cpu: `${millicores}m` } }, ...more });
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

describe("a pod's requests", () => {
  it('are the most that runs at any moment of its life, plus overhead', () => {
    const amount = fc.integer({ min: 1, max: 9 });
    const inits = fc.array(fc.record({ cpu: amount, isSidecar: fc.boolean() }), { maxLength: 4 });
    const law = fc.property(
      inits,
      fc.array(amount, { minLength: 1, maxLength: 3 }),
      fc.nat(3),
      (inits, apps, overhead) => {
        const sidecarsBefore = (end) => sum(inits.slice(0, end).map(({ cpu, isSidecar }) => (isSidecar ? cpu : 0)));
        const moments = [
          ...inits.map(({ cpu }, index) => cpu + sidecarsBefore(index)),
          sum(apps) + sidecarsBefore(Infinity),
        ];
        const spec: any = {
          initContainers: inits.map(({ cpu, isSidecar }) => container(cpu, isSidecar && { restartPolicy: 'Always' })),
          containers: apps.map((cpu) => container(cpu)),
          overhead: { cpu: `${overhead}m` },
        };
        expect(podRequests(spec)).toEqual({ cpu: Math.max(...moments) + overhead });
      },
    );
    fc.assert(law, { seed: 1, numRuns: 200 });
  });

  it('peak for each resource by itself', () => {
    const needs = (cpu, memory) => ({ resources: { requests: { cpu, memory } } });
    const spec: any = { initContainers: [needs('2', '1')], containers: [needs('1', '5')] };
    expect(podRequests(spec)).toEqual({ cpu: 2000, memory: 5 });
  });

  it('follow each part of a spec whose containers stay the same', () => {
    const spec: any = { containers: [container(100)] };
    const changes = [
      {},
      { initContainers: [container(200)] },
      {},
      { resources: { requests: { cpu: '300m' } } },
      {},
      { overhead: { cpu: '5m' } },
    ];
    expect(changes.map((change) => podRequests({ ...spec, ...change }).cpu)).toEqual([100, 200, 100, 300, 100, 105]);
  });
});

it.each([
  ['an exact fit', { cpu: 400 }, 1, []],
  ['one millicore too many', { cpu: 401 }, 1, ['cpu']],
  ['one pod too many', { cpu: 400 }, 2, ['pods']],
  ['no request for what is overfull', { memory: 0 }, 1, []],
  ['a resource that the node lacks', { 'example.com/gpu': 1 }, 1, ['example.com/gpu']],
])('what a node lacks for %s', (_case, requests, podCount, lacking) => {
  const allocatable = { cpu: 1000, memory: 10, pods: 2 };
  expect(insufficientResources(requests, { cpu: 600, memory: 11 }, podCount, allocatable)).toEqual(lacking);
});

const BOTH = { cpu: '1', memory: '1Gi' };
it.each([
  ['BestEffort', [{}], []],
  ['BestEffort', [{ requests: { 'example.com/gpu': '1' } }], []],
  ['Burstable', [{ requests: BOTH }], []],
  ['Burstable', [{ requests: { cpu: '0' }, limits: { cpu: '1' } }], []],
  ['Burstable', [{ requests: { cpu: '1' }, limits: { cpu: '1' } }], []],
  ['Burstable', [{ requests: BOTH, limits: { ...BOTH, cpu: '2' } }], []],
  ['Burstable', [{ requests: BOTH, limits: BOTH }], [{}]],
  ['Guaranteed', [{ requests: BOTH, limits: BOTH }], [{ requests: BOTH, limits: BOTH }]],
])('a pod is %s with containers %j and init containers %j', (expected, apps, inits) => {
  const [containers, initContainers] = [apps, inits].map((list) => list.map((resources) => ({ resources })));
  expect(qosClassOf({ containers, initContainers } as any)).toBe(expected);
});

it("a pod's own resources decide its class, whatever its containers say", () => {
  const spec: any = { containers: [{}], resources: { requests: BOTH, limits: BOTH } };
  expect([qosClassOf(spec), qosClassOf({ containers: [{}] } as any)]).toEqual(['Guaranteed', 'BestEffort']);
});
