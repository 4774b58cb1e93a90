import { expect, test } from 'vitest';
import { ZONE_LABEL } from '../../model/objects/node.ts';
import { pod, scenario } from '../../model/testing.ts';
import { isMirrored, twinsAfter, twinsOf } from './symmetry.ts';

const node = (name, zone) => ({ apiVersion: 'v1', kind: 'Node', metadata: { name, labels: { [ZONE_LABEL]: zone } } });
const APART = [node('n1', 'zone-a'), node('n2', 'zone-b')];
const selecting = (nodeSelector) => ({ ...pod('a'), spec: { ...pod('a').spec, nodeSelector } });

test.each([
  ['each alone in its zone', [...APART, pod('a')], [['n1', 'n2']]],
  ['sharing a zone, beside one that does not', [...APART, node('n3', 'zone-a')], [['n1', 'n3']]],
  ['one named by a pod', [...APART, selecting({ 'kubernetes.io/hostname': 'n2' })], []],
  ['one in a zone that a pod names', [...APART, selecting({ [ZONE_LABEL]: 'zone-b' })], []],
  ['under a controller that goes node by node', [...APART, { ...pod('a'), kind: 'DaemonSet' }], []],
])('interchangeable nodes: %s', (_name, objects, twins) => {
  expect(twinsOf({ ...scenario([]), objects } as any)).toEqual(twins);
});

test('a node that a step has named mirrors no other', () => {
  const twins = [['n1', 'n2', 'n3']];
  const struck = (each) =>
    twins[0].filter((subject) => !isMirrored(each, { actor: 'machine', verb: 'node-loss', kind: 'Node', subject }));
  expect(struck(twins)).toEqual(['n1']);
  expect(struck(twinsAfter(twins, [{ actor: 'scheduler', verb: 'sync', choice: 'n1' }], []))).toEqual(['n1', 'n2']);
});
