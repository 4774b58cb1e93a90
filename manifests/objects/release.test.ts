import { expect, test } from 'vitest';
import { loadScenario } from '../load.ts';

const load = (objects, options = {}) => loadScenario([{ text: JSON.stringify([objects].flat()) }], options);
const messages = (...input: Parameters<typeof load>) => load(...input).notices.map(({ message }) => message);
const pod = (container) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'a' },
  spec: { containers: [{ name: 'main', image: 'a', ...container }] },
});
const node = (name, kubeletVersion) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name },
  status: { nodeInfo: { kubeletVersion } },
});

test('a refusal names the releases that would take the input', () => {
  const sleeping = pod({ lifecycle: { preStop: { sleep: { seconds: 5 } } } });
  expect(() => load(sleeping, { kubernetes: '1.29' })).toThrow(
    'in Kubernetes 1.29; 1.30 and later take it (--kubernetes 1.30)',
  );
  const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: '3d' }, spec: { ports: [{ port: 80 }] } };
  expect(() => load(service)).toThrow('1.36 and later take it (--kubernetes 1.36)');
  expect(() => load(service, { kubernetes: '1.36' })).not.toThrow();
});

test('a release that would only drop the field is not offered', () => {
  expect(() => load(pod({ restartPolicy: 'Never' }), { kubernetes: '1.33' })).toThrow('1.35 and later take it');
  expect(() => load(pod({ restartPolicy: 'Sometimes' }), { kubernetes: '1.33' })).toThrow(/init container$/);
});

test('a dropped field is a warning, and is not listed as not modelled', () => {
  const restartPolicyRules = [{ action: 'Restart', exitCodes: { operator: 'In', values: [42] } }];
  const ruled = pod({ restartPolicy: 'Never', restartPolicyRules });
  expect(messages(ruled)).toContain(
    'Pod a: Kubernetes 1.34 drops spec.containers[0].restartPolicyRules; 1.35 and later keep it (--kubernetes 1.35)',
  );
  expect(load(ruled).unmodelled).toEqual([]);
  expect(messages(ruled, { kubernetes: '1.35' }).join()).not.toContain('drops');
});

test("a suspended Job's resources can change from 1.36", () => {
  const job = (cpu) => ({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'a' },
    spec: {
      suspend: true,
      template: { spec: { ...pod({ resources: { requests: { cpu } } }).spec, restartPolicy: 'Never' } },
    },
  });
  const steps = [{ then: { text: JSON.stringify(job('2')) } }];
  expect(() => load(job('1'), { steps })).toThrow('1.36 and later take it');
  expect(() => load(job('1'), { steps, kubernetes: '1.36' })).not.toThrow();
});

test("a dump's newest kubelet chooses the release, unless the user has", () => {
  const nodes = [node('a', 'v1.30.4-eks-a737599'), node('b', 'v1.31.2+k3s1')];
  expect(load(nodes).scenario.kubernetes).toBe('1.31');
  expect(load(nodes, { kubernetes: '1.34' }).scenario.kubernetes).toBe('1.34');
  expect(load(node('a', 'v1.18.0')).scenario.kubernetes).toBe('1.20');
  expect(load(node('a', 'v1.99.0')).scenario.kubernetes).toBe('1.38');
});

test.each([
  ['1.27', true],
  ['1.31', false],
  ['1.36', true],
])('the report says whether no binary has judged %s', (kubernetes, said) => {
  expect(messages(pod({}), { kubernetes }).join().includes('No real binary')).toBe(said);
});
