import { expect, test } from 'vitest';
import { DEFAULT_RELEASE } from '../../model/releases/index.ts';
import { withControlPlane } from '../control-plane.ts';
import { liveReleases, recording, scaled } from '../testing.ts';
import { askAll, compare, exchangesOf, modelWith, storeSamples } from './compare.ts';
import { writeRecording } from './recording.ts';
import { casesFor, samplesFor } from './requests.ts';

test('a real server answers requests to every kind as the model does, but for its known limits', async () => {
  const samples = samplesFor(DEFAULT_RELEASE);
  const cases = casesFor(samples, scaled(2000), Number(process.env.KUBEWEAVE_SEED || 1));
  const exchanges = await withControlPlane({ components: [] }, async ({ client }) => {
    expect(await storeSamples(client, samples)).toEqual([]);
    return exchangesOf(cases, await askAll(client, cases));
  });
  const { explained, unexplained } = compare(modelWith(DEFAULT_RELEASE, samples), exchanges);
  console.table(explained);
  if (recording) writeRecording(exchanges);
  expect(unexplained).toEqual([]);
});

// The schema and the limits are those of the default release, so an older one differs in more.
test.each(liveReleases.filter((release) => release !== DEFAULT_RELEASE))(
  'so does %s, in a slice, but for one request in eight',
  async (kubernetes) => {
    const samples = samplesFor(kubernetes);
    const cases = casesFor(samples, scaled(400), 3);
    const exchanges = await withControlPlane({ kubernetes, components: [] }, async ({ client }) => {
      await storeSamples(client, samples);
      return exchangesOf(cases, await askAll(client, cases));
    });
    const { unexplained } = compare(modelWith(kubernetes, samples), exchanges);
    console.log(unexplained.join('\n'));
    expect(unexplained.length).toBeLessThan(cases.length / 8);
  },
);
