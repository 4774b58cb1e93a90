import { expect, it } from 'vitest';
import { loadScenario } from '../load.ts';

const POLICY = `apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
maxNoOfPodsToEvictTotal: 2
profiles:
  - pluginConfig:
      - {name: DefaultEvictor, args: {evictLocalStoragePods: true, ignorePvcPods: true, minPodAge: 1m}}
      - {name: RemoveDuplicates}
    plugins: {balance: {enabled: [RemoveDuplicates, LowNodeUtilization]}}
`;
const inConfigMap = (policy) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: policy}\ndata:\n  policy.yaml: |\n${policy.replace(/^(?=.)/gm, '    ')}`;
const load = (text) => loadScenario([{ text, name: 'in.yaml' }]);

it.each([
  ['a document', POLICY],
  ['a ConfigMap', inConfigMap(POLICY)],
])('reads a policy from %s, and lists the plugins that are not modelled', (_form, text) => {
  const { scenario, unmodelled } = load(text);
  const protections = ['DaemonSetPods', 'SystemCriticalPods', 'FailedBarePods', 'PodsWithPVC'];
  expect(scenario.descheduler).toEqual({
    maxNoOfPodsToEvictTotal: 2,
    profiles: [{ evictor: { minPodAge: 60_000, protections }, plugins: [{ name: 'RemoveDuplicates' }] }],
  });
  expect(unmodelled).toEqual([
    { object: 'DeschedulerPolicy/descheduler', field: 'plugin LowNodeUtilization', affectsBehaviour: true },
  ]);
});

it('runs no descheduler for a version that is gone, and says so', () => {
  const { scenario, unmodelled } = load(POLICY.replace('v1alpha2', 'v1alpha1'));
  expect([scenario.descheduler, unmodelled.length]).toEqual([undefined, 1]);
});

it.each([
  ['minPodAge: 1m', 'minPodAge: soon', /in.yaml:11.*minPodAge: expected a duration/],
  ['ignorePvcPods: true', 'nodeFit: sure', /in.yaml:11.*nodeFit: expected true or false/],
  ['[RemoveDuplicates', '[RemoveDuplicate', /in.yaml:13.*did you mean RemoveDuplicates/],
  ['{balance', '{deschedule', /belongs under plugins.balance/],
  ['{name: RemoveDuplicates}', '{name: Other}', /needs an entry in pluginConfig/],
  ['Total: 2', 'Total: -2', /in.yaml:8.*must not be negative/],
])('refuses %s as %s, with its line in the file', (good, bad, message) => {
  expect(() => load(inConfigMap(POLICY.replace(good, bad)))).toThrow(message);
});
