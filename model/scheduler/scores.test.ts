import { describe, expect, it } from 'vitest';
import { HOSTNAME_LABEL as HOST, ZONE_LABEL as ZONE } from '../objects/node.ts';
import { node, pod } from '../testing.ts';
import { schedulerPolicies } from './policies.ts';
import {
  balancedAllocation,
  balancedByDifference,
  bestNodes,
  interPodAffinity,
  leastAllocated,
  nodeAffinity,
  taintToleration,
} from './scores.ts';
import { charge, createSnapshot, listNodes, setNode } from './snapshot.ts';
import { topologySpread } from './spread-score.ts';
import { required, spread, web, webTerm } from './testing.ts';

const NODES = ['a', 'b', 'c'].map((name) => node(name, { labels: { [ZONE]: name === 'c' ? 'west' : 'east' } }));

function scoring(incoming, placed = {}, nodes: any[] = NODES, services: any[] = []) {
  const snapshot = createSnapshot();
  for (const each of nodes) setNode(snapshot, each);
  for (const [name, pods] of Object.entries<any[]>(placed)) for (const each of pods) charge(snapshot, each, name);
  return { pod: incoming, snapshot, feasible: listNodes(snapshot), services: () => services };
}

const owned = (name, kind = 'ReplicaSet') => {
  const { metadata, ...rest } = web(name);
  const ownerReferences = [{ apiVersion: 'apps/v1', kind, name: 'web', uid: 'u', controller: true }];
  return { ...rest, metadata: { ...metadata, ownerReferences } };
};
const spreadScore = topologySpread({ round: Math.round, defaultsNeedAllKeys: false });

describe('scores', () => {
  it('least allocated takes 100m and 200Mi for a missing request, but not for a zero one', () => {
    const placed = { a: [pod('x', { cpu: '2', memory: '8Gi' })], b: [pod('y', { cpu: '0', memory: '0' })] };
    expect(leastAllocated(scoring(pod('p'), placed))).toEqual([47, 97, 97]);
  });

  it('balanced allocation halves the difference of the shares, and passes over a pod without requests', () => {
    const balanced = balancedAllocation({ skipsBestEffort: true });
    const state = scoring(pod('p', { cpu: '1', memory: '1Gi' }), { a: [pod('x', { cpu: '0', memory: '3Gi' })] });
    expect([balanced(state), balancedByDifference(state)]).toEqual([
      [100, 90, 90],
      [100, 81, 81],
    ]);
    expect(balanced(scoring(pod('p')))).toBeUndefined();
  });

  it('soft taints and preferred node affinity are scaled to the best node', () => {
    const soft = (...keys) => keys.map((key) => ({ key, effect: 'PreferNoSchedule' }));
    const nodes = [node('a', { taints: soft('x', 'y', 'z') }), node('b', { taints: soft('x') }), node('c')];
    expect(taintToleration(scoring(pod('p'), {}, nodes))).toEqual([0, 67, 100]);
    const prefer = (weight, key, value) => ({
      weight,
      preference: { matchExpressions: [{ key, operator: 'In', values: [value] }] },
    });
    const preferredDuringSchedulingIgnoredDuringExecution = [prefer(1, ZONE, 'east'), prefer(2, HOST, 'a')];
    const incoming = pod('p', { affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution } } });
    expect(nodeAffinity(scoring(incoming))).toEqual([100, 33, 0]);
  });

  it("inter-pod affinity adds the pod's preferences to those of the pods that are there", () => {
    const preferredDuringSchedulingIgnoredDuringExecution = [{ weight: 3, podAffinityTerm: webTerm(HOST) }];
    const incoming = web('p', { affinity: { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution } } });
    const placed = { a: [web('x')], c: [pod('y', required('podAffinity', webTerm(ZONE)))] };
    expect(interPodAffinity({ fromZero: false })(scoring(incoming, placed))).toEqual([0, 75, 100]);
  });

  it("by default a ReplicaSet's pods, or a Service's, spread over hosts and zones", () => {
    // Costs: a is ln 5 + 2 + ln 4 + 4, b is 2 + ln 4 + 4, c is 6.
    expect(spreadScore(scoring(owned('p'), { a: [owned('x')] }))).toEqual([66, 88, 100]);
    const service = { metadata: { namespace: 'default' }, spec: { selector: { app: 'web' } } };
    expect(spreadScore(scoring(web('p'), { a: [web('x')] }, NODES, [service]))).toEqual([66, 88, 100]);
    expect(spreadScore(scoring(owned('p', 'DaemonSet'), { a: [owned('x', 'DaemonSet')] }))).toBeUndefined();
  });

  it('a soft constraint replaces the defaults, and gives nothing to a node without its key', () => {
    const incoming = web('p', spread(ZONE, { whenUnsatisfiable: 'ScheduleAnyway' }));
    const placed = { a: [web('x'), web('y')], c: [web('z')] };
    expect(spreadScore(scoring(incoming, placed, [...NODES, node('d')]))).toEqual([33, 33, 100, 0]);
  });

  it('only the nodes with the highest total are left to choose from', () => {
    expect(bestNodes(schedulerPolicies.scores, scoring(pod('p'), { b: [pod('x', { cpu: '1' })] }))).toEqual(['a', 'c']);
  });
});
