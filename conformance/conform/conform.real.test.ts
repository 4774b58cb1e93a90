// By default a slice. With KUBEWEAVE_RECORD, every hand-written scenario, which takes a quarter of an hour.
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadScenario } from '../../manifests/load.ts';
import { node, pod, scenario as scenarioWith } from '../../model/testing.ts';
import { liveReleases, recording, scaled } from '../testing.ts';
import { conform, conformToRecording } from './conform.ts';
import { generatedScenario } from './generate.ts';
import { formatRecording } from './recording.ts';
import { Rig } from './rig.ts';
import { expectedVerdict, recordingFile, scenarioNames, scenarioOf, surgeRoundedDown } from './testing.ts';

const SLICE = ['deployment-surge', 'preemption', 'queueing-hints', 'terminating-pod-holds-its-node'];
const seed = Number(process.env.KUBEWEAVE_SEED || 1);

function expectVerdict({ verdict, comparisons }, expected, about) {
  expect(verdict, `${about}\n${JSON.stringify(comparisons.at(-1), undefined, 1)}`).toBe(expected);
}

test('hand-written scenarios agree with the model, and not with one whose surge is rounded down', async () => {
  await Rig.with({ kubernetes: '1.34', settings: {} }, async (rig) => {
    for (const name of SLICE) {
      const result = await conform(rig, scenarioOf(name), { brisk: true });
      expectVerdict(result, 'same', name);
      if (name !== 'deployment-surge') continue;
      const options = { broken: surgeRoundedDown, steps: 10_000 };
      expect((await conformToRecording(scenarioOf(name), result.recording, options)).verdict).toBe('differs');
    }

    const webhook = { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration' };
    const result = await conform(
      rig,
      scenarioWith([node('a'), { ...webhook, metadata: { name: 'hook' } }, pod('web')]),
    );
    expect(result).toMatchObject({ verdict: 'same', notApplied: ['ValidatingWebhookConfiguration/hook'] });
    expect((await rig.plane.client.list(webhook.kind)).items).toEqual([]);
  });
});

test.each(liveReleases)('generated scenarios agree on %s', async (kubernetes) => {
  await Rig.with({ kubernetes, settings: {} }, async (rig) => {
    for (let each = seed; each < seed + scaled(3); each++) {
      const text = generatedScenario(each, kubernetes);
      const result = await conform(rig, loadScenario([{ text }]).scenario, { brisk: true });
      if (result.verdict !== 'churn') expectVerdict(result, 'same', text);
    }
  });
});

test.runIf(recording).each(scenarioNames)('records %s', async (name) => {
  const scenario = scenarioOf(name);
  const result = await Rig.with(scenario, (rig) => conform(rig, scenario, { toTheEnd: true }));
  writeFileSync(recordingFile(name), formatRecording(result.recording));
  expectVerdict(result, expectedVerdict(name), name);
});
