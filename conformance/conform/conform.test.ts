import { expect, test } from 'vitest';
import { loadScenario } from '../../manifests/load.ts';
import { RELEASES } from '../../model/releases/index.ts';
import { schedulerPolicies } from '../../model/scheduler/policies.ts';
import { leastAllocated } from '../../model/scheduler/scores.ts';
import { confirmedBy } from '../../catalogue/confirmed.ts';
import { confirmations } from './confirmed.ts';
import { conformToRecording } from './conform.ts';
import { generatedScenario } from './generate.ts';
import { readRecording } from './recording.ts';
import { expectedVerdict, recordingFile, scenarioNames, scenarioOf, surgeRoundedDown } from './testing.ts';

const compare = (name, options = {}) =>
  conformToRecording(scenarioOf(name), readRecording(recordingFile(name)), options);

const results = new Map();

test.each(scenarioNames)('the model does what a real cluster did: %s', async (name) => {
  const { verdict, comparisons } = results.set(name, await compare(name)).get(name);
  expect(comparisons.at(-1)?.differences).toEqual([]);
  expect(verdict).toBe(expectedVerdict(name));
});

test('the controllers that are listed as confirmed are those that wrote in these (npm run update)', async () => {
  for (const name of scenarioNames) if (!results.has(name)) results.set(name, await compare(name));
  expect(confirmedBy).toEqual(confirmations(results));
  const jobOnly = confirmations(new Map([['job', results.get('job')]]));
  expect([jobOnly['job-controller'], jobOnly['deployment-controller']]).toEqual(['job', undefined]);
  expect(confirmations(new Map([['job', { ...results.get('job'), verdict: 'differs' }]]))).toEqual({});
});

test('the comparison fails when surge is rounded down', async () => {
  const { verdict, comparisons } = await compare('deployment-surge', { broken: surgeRoundedDown, steps: 5000 });
  expect(verdict).toBe('differs');
  expect(comparisons.at(-1)?.differences).toContainEqual({
    object: 'ReplicaSet/web-#1',
    model: ['max-replicas=12'],
    real: ['max-replicas=13'],
  });
});

test('a rollout that is stuck shows how far surge let it go', async () => {
  const { checkpoints } = readRecording(recordingFile('deployment-surge'));
  const sizes = checkpoints.map(({ state }) => [1, 2].map((set) => state?.[`Pod/web-#${set}-*`]?.length ?? 0));
  expect(sizes.join(' ')).toBe('10,0 8,5 3,10 0,10');
});

test("the real node is taken only if it is among the model's best", async () => {
  const scores = schedulerPolicies.scores.map(([score, weight]) => [score, score === leastAllocated ? -1 : weight]);
  const { comparisons } = await compare('scores', { broken: { scheduler: { scores } }, steps: 1000 });
  expect(comparisons.at(-1)?.differences).toEqual([
    { object: 'Pod/roomy', model: ['node=small'], real: ['node=large'] },
  ]);
});

test('a model that rests differs from a cluster that churns', async () => {
  const scenario = scenarioOf('pressure-taint');
  const recording = readRecording(recordingFile('pressure-taint'));
  const checkpoints = recording.checkpoints.map((each, index) => (index === 2 ? { ...each, state: undefined } : each));
  const { verdict, comparisons } = await conformToRecording(scenario, { ...recording, checkpoints }, { steps: 500 });
  expect([verdict, comparisons.at(-1)?.outcome]).toEqual(['differs', 'only-real-churns']);
});

test.each(RELEASES)('a seed stands for one scenario of %s', (kubernetes) => {
  const text = generatedScenario(7, kubernetes);
  expect(generatedScenario(7, kubernetes)).toBe(text);
  expect(generatedScenario(8, kubernetes)).not.toBe(text);
  expect(loadScenario([{ text }]).scenario.kubernetes).toBe(kubernetes);
});
