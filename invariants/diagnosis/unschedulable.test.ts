import { expect, it } from 'vitest';
import { HOSTNAME_LABEL } from '../../model/objects/node.ts';
import { cluster, required, stored, web, webTerm } from '../../model/scheduler/testing.ts';
import { node, pod } from '../../model/testing.ts';
import { whyUnschedulable } from './unschedulable.ts';

function why(...objects) {
  const world = cluster(objects);
  return whyUnschedulable(world, stored(world, 'p'));
}
const tainted = node('t', { taints: [{ key: 'gpu', effect: 'NoSchedule' }] });

it('counts the nodes that fail each filter, and says how much room there is', () => {
  expect(why(tainted, node('a'), node('b', { cpu: '2' }), pod('p', { cpu: '5' }))).toEqual({
    cause: 'resources',
    message: '0/3 nodes are available: 1 node(s) had untolerated taint gpu, 2 Insufficient cpu.',
    remedy: expect.stringContaining('requests 5 cpu, and no node open to it has more than 4 free'),
    site: { inPod: true, path: ['containers', 0, 'resources', 'requests', 'cpu'] },
  });
});

it('gives the same cause with or without nodes that an earlier filter rejects', () => {
  const pods = [web('x', { nodeName: 'a' }), web('p', required('podAntiAffinity', webTerm(HOSTNAME_LABEL)))];
  expect([why(node('a'), ...pods).cause, why(tainted, node('a'), ...pods).cause]).toEqual([
    'pod-affinity',
    'pod-affinity',
  ]);
});

it('tells a pod that fits from one that the scheduler never tries', () => {
  const causes = [{}, { schedulerName: 'other' }, { schedulingGates: [{ name: 'g' }] }].map(
    (spec) => why(node('a'), pod('p', spec)).cause,
  );
  expect(causes).toEqual(['fits', 'other-scheduler', 'gated']);
});
