// The worked examples of Kubernetes' page on horizontal pod autoscaling, and its rules for pods in doubt.
import { describe, expect, it } from 'vitest';
import { withDefaults } from '../../kinds/defaults/index.ts';
import { DEFAULT_START, MINUTE, SECOND, toTimestamp } from '../../objects/time.ts';
import { pod } from '../../testing.ts';
import { allow } from './behavior.ts';
import { propose } from './calculator.ts';
import { tuningOf } from './settings.ts';
import { autoscaler, utilization } from './testing.ts';

const now = DEFAULT_START;
const ago = (time) => toTimestamp(now - time);

function running(cpu, { age = 10 * MINUTE, ready = 'True', since = age, nodeName = 'a', phase = 'Running' }: any = {}) {
  const status = {
    phase,
    startTime: ago(age),
    conditions: [{ type: 'Ready', status: ready, lastTransitionTime: ago(since) }],
    containerStatuses: [{ state: { running: { startedAt: ago(age) } } }],
  };
  return { ...pod('p', { cpu: '100m', nodeName, annotations: { 'kubeweave/usage': `cpu=${cpu}m` } }), status };
}
const missing = () => running(0, { nodeName: 'silent' });
const average = { name: 'cpu', target: { type: 'AverageValue', averageValue: '100m' } };
const half = utilization(50).resource;

describe('a proposal', () => {
  it.each<[string, any, any[], number]>([
    ['doubles at twice the target', average, [running(200), running(200)], 4],
    ['halves at half the target', average, [running(50), running(50)], 1],
    ['counts a missing pod as idle on the way up', half, [running(150), missing()], 3],
    ['counts a missing pod as fully busy on the way down', half, [running(5), running(5), running(5), missing()], 3],
    ['is never turned round by a missing pod', half, [running(60), missing()], 2],
    ['counts a pending pod as idle on the way up', half, [running(100), running(0, { phase: 'Pending' })], 2],
    ['ignores a failed pod', half, [running(150), running(0, { phase: 'Failed' })], 3],
    ['distrusts a sample from before a new pod was ready', half, [running(50), running(900, { age: 5 * SECOND })], 2],
    ['distrusts a pod that has never been ready', half, [running(50), running(900, { ready: 'False' })], 2],
    ['trusts a pod that became unready later', half, [running(50), running(150, { ready: 'False', since: MINUTE })], 4],
  ])('%s', (_rule, source, pods, replicas) => {
    const seen = { now, pods, silentNodes: new Set(['silent']), load: undefined };
    expect(propose(seen, source, pods.length, tuningOf({}))).toMatchObject({ replicas });
  });

  it('keeps to the tolerance of its direction', () => {
    const proposed = (cpu, behavior) => {
      const seen = { now, pods: [running(cpu), running(cpu)], silentNodes: new Set<string>(), load: undefined };
      return (propose(seen, average as any, 2, tuningOf({}), behavior) as any).replicas;
    };
    expect([proposed(105, undefined), proposed(105, { scaleUp: { tolerance: '10m' } })]).toEqual([2, 3]);
    expect([proposed(50, { scaleUp: { tolerance: 0.6 } }), proposed(50, { scaleDown: { tolerance: 0.6 } })]).toEqual([
      1, 2,
    ]);
  });
});

describe('scaling policies', () => {
  const policies = [
    { type: 'Pods', value: 4, periodSeconds: 60 },
    { type: 'Percent', value: 10, periodSeconds: 60 },
  ];
  const allowed = (behavior, current, recommended) => {
    const { spec } = withDefaults('HorizontalPodAutoscaler', autoscaler('web', { maxReplicas: 100, behavior }));
    const past = { recommendations: [], rescales: [] };
    return allow({ spec, current, recommended, past, now, downscaleWindow: 0 }).replicas;
  };

  it.each([
    ['Max', 80, 72],
    ['Max', 72, 64],
    ['Max', 39, 35],
    ['Max', 20, 16],
    ['Min', 80, 76],
    ['Disabled', 80, 80],
  ])('with %s take %i replicas down to %i', (selectPolicy, current, next) => {
    expect(allowed({ scaleDown: { policies, selectPolicy } }, current, 10)).toBe(next);
  });

  it('by default add four pods or double, and remove all at once', () => {
    expect([allowed({}, 1, 50), allowed({}, 10, 50), allowed({}, 50, 1)]).toEqual([5, 20, 1]);
  });
});
