import { expect, test } from 'vitest';
import { explore } from '../catalogue/testing.ts';
import { budget, scenarioOf, web } from '../invariants/availability/testing.ts';
import { createTrace } from '../traces/trace.ts';
import { tellStory } from './story.ts';

const main = (more) => ({ containers: [{ name: 'main', image: 'app:1', ...more }] });
const using = (resource) => ({
  ...main({ resources: { limits: { [resource]: '64Mi' } } }),
  annotations: { 'kubeweave/usage': `${resource}=128Mi` },
});
const conf = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'conf' }, data: { b: '1' } };
const keyed = main({ env: [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'conf', key: 'a' } } }] });

/** A blocked drain, as a model that took these pods for sound would have saved it. */
async function headline(pods, modelVersion) {
  const options = {
    steps: ['settle', 'drain -l kubernetes.io/os=linux'],
    faults: ['none'],
    properties: ['drain-completes'],
  };
  const inputOf = (podOptions) => scenarioOf([conf, web(1, {}, podOptions), budget({ minAvailable: 1 })], options);
  const [found] = (await explore(inputOf({}), { runs: 1 })).counterexamples;
  const trace = createTrace({ ...found, scenario: inputOf(pods) }, { message: found.finding.message } as any);
  return (await tellStory({ ...trace, modelVersion })).headline;
}

test.each([
  [using('memory'), /earlier kubeweave.*enforce limits, and Pod web-\S+ is OOMKilled/],
  [keyed, /earlier kubeweave.*cannot: couldn't find key a in ConfigMap/],
])('an old trace that no longer fails as it did says what the model now does', async (pods, words) => {
  expect(await headline(pods, 2)).toMatch(words);
});

test('one that still does says nothing of it', async () => {
  expect(await headline({}, 2)).not.toContain('earlier');
});
