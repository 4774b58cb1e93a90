import { describe, expect, it } from 'vitest';
import { findCondition } from '../objects/meta.ts';
import { all, node, pod, settle } from '../testing.ts';
import { create, messageOf, nodeOf, patch, priorityClass, remove, settled, stored } from './testing.ts';

const CLASSES = [
  priorityClass('mid', 10),
  priorityClass('high', 100),
  priorityClass('polite', 100, { preemptionPolicy: 'Never' }),
];
const NODES = [node('a', { cpu: '2' }), node('b', { cpu: '2' })];
const running = (name, nodeName, cpu, priorityClassName?) =>
  pod(name, { nodeName, cpu, priorityClassName, labels: { name } });
const urgent = (cpu = '2', priorityClassName = 'high') => pod('p', { cpu, priorityClassName });
const victims = (world) =>
  all(world, 'Pod').flatMap(({ metadata }) => (metadata.deletionTimestamp ? metadata.name : []));

describe('preemption', () => {
  it('marks and deletes its victim, and binds the pod only when the victim has gone', () => {
    const world = settled([...CLASSES, NODES[0], running('x', 'a', '2'), urgent()]);
    expect(findCondition(stored(world, 'x').status.conditions, 'DisruptionTarget')?.reason).toBe(
      'PreemptionByScheduler',
    );
    expect([victims(world), stored(world, 'p').status.nominatedNodeName, nodeOf(world, 'p')]).toEqual([
      ['x'],
      'a',
      undefined,
    ]);
    remove(world, 'x');
    settle(world);
    expect(nodeOf(world, 'p')).toBe('a');
  });

  it.each<[string, any[], string, string[]]>([
    [
      'spares those that fit beside the pod',
      [running('x', 'a', '1', 'mid'), running('y', 'a', '1'), running('z', 'b', '2', 'high')],
      '1',
      ['y'],
    ],
    [
      'prefers a lower top priority',
      [running('x', 'a', '2', 'mid'), running('y', 'b', '1'), running('z', 'b', '1')],
      '2',
      ['y', 'z'],
    ],
    [
      'then prefers fewer victims',
      [running('x', 'a', '1'), running('y', 'a', '1'), running('z', 'b', '2')],
      '2',
      ['z'],
    ],
    ['never takes an equal', [running('x', 'a', '2', 'high'), running('y', 'b', '2', 'high')], '2', []],
  ])('%s', (_rule, placed, cpu, expected) => {
    expect(victims(settled([...CLASSES, ...NODES, ...placed, urgent(cpu)]))).toEqual(expected);
  });

  it.each([
    [0, 'y'],
    [1, 'x'],
  ])('with a budget that allows %d disruptions of the cheaper pod, takes %s', (disruptionsAllowed, victim) => {
    const spec = { minAvailable: 1, selector: { matchLabels: { name: 'x' } } };
    const budget = {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata: { name: 'x', namespace: 'default' },
      spec,
    };
    const world = settled([...CLASSES, ...NODES, budget, running('x', 'a', '2'), running('y', 'b', '2', 'mid')]);
    patch(world, 'PodDisruptionBudget', 'x', { status: { disruptionsAllowed } });
    settle(world);
    create(world, urgent());
    settle(world);
    expect(victims(world)).toEqual([victim]);
  });

  it('is not open to a pod with preemptionPolicy Never', () => {
    const world = settled([...CLASSES, NODES[0], running('x', 'a', '2'), urgent('2', 'polite')]);
    expect(victims(world)).toEqual([]);
    expect(messageOf(world, 'p')).toMatch(/preemption: not eligible due to preemptionPolicy=Never\.$/);
  });

  it('keeps the freed room from lesser pods until the nominee goes, and does not strike twice', () => {
    const world = settled([...CLASSES, NODES[0], running('x', 'a', '1'), running('y', 'a', '1'), urgent()]);
    create(world, pod('q', { cpu: '1' }));
    remove(world, 'x');
    settle(world);
    expect(nodeOf(world, 'q')).toBeUndefined();
    expect(messageOf(world, 'p')).toMatch(/not eligible due to a terminating pod on the nominated node/);
    remove(world, 'p');
    settle(world);
    expect(nodeOf(world, 'q')).toBe('a');
  });
});
