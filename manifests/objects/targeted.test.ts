import { expect, test } from 'vitest';
import { budget, findings, scenarioOf, web } from '../../invariants/availability/testing.ts';
import { workload } from '../../model/testing.ts';

const custom = (kind, spec, metadata = {}) => ({
  apiVersion: 'example.com/v1',
  kind,
  metadata: { name: 'x', ...metadata },
  spec,
});
const targetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };

test.each([
  ['a reference', custom('Canary', { targetRef }), true],
  ['a reference without a kind', custom('Scaler', { scaleTargetRef: { name: 'web' } }), true],
  ['a selector', custom('Chaos', { selector: { matchLabels: { app: 'web' } } }), true],
  ['a reference from another namespace', custom('Canary', { targetRef }, { namespace: 'other' }), false],
  ['a reference to another kind', custom('Canary', { targetRef: { ...targetRef, kind: 'Service' } }), false],
  ['a name that is the same by chance', custom('Database', { user: { name: 'web' } }), false],
  [
    'the selector of a kind that leaves pods alone',
    custom('PodMonitor', { selector: { matchLabels: { app: 'web' } } }),
    false,
  ],
])('whether %s targets a workload', (_name, object, expected) => {
  expect('Deployment/default/web' in (scenarioOf([web(1), object]).targeted ?? {})).toBe(expected);
});

test('a finding about such a workload says so', async () => {
  const objects = [web(1), budget({ minAvailable: 1 }), custom('Canary', { targetRef })];
  const [{ message }] = await findings(objects, { faults: ['drain'] });
  expect(message).toContain('Canary x targets Deployment web and is not fully modelled');
});

test.each([
  [undefined, { minAvailable: 1 }, []],
  [undefined, { maxUnavailable: 0 }, ['budget-allows-none']],
  [1, { minAvailable: 1 }, ['budget-allows-none']],
])('beside a program that scales it, replicas: %s and a budget of %j give %j', async (replicas, rule, causes) => {
  const containers = [{ name: 'main', image: 'app:1', args: ['--namespace=default', '--target=deployment/web'] }];
  const objects = [web(replicas), budget(rule), workload('Deployment', 'scaler', {}, { containers })];
  expect((await findings(objects, { faults: ['drain'], runs: 12 })).map(({ cause }) => cause)).toEqual(causes);
});
