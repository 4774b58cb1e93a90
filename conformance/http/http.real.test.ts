import { expect, test } from 'vitest';
import { DEFAULT_RELEASE, minorOf } from '../../model/releases/numbers.ts';
import { withControlPlane } from '../control-plane.ts';
import { liveReleases, recording, scaled } from '../testing.ts';
import { askAll, compare, exchangesOf, modelWith, storeSamples } from './compare.ts';
import { writeRecording } from './recording.ts';
import { casesFor, samplesFor } from './requests.ts';

const seed = Number(process.env.KUBEWEAVE_SEED || 1);

test.each(liveReleases)(
  'a real %s server answers requests to every kind as the model does, but for its known limits',
  async (kubernetes) => {
    const isDefault = kubernetes === DEFAULT_RELEASE;
    const samples = samplesFor(kubernetes);
    // Releases with the same kinds would otherwise get the same requests.
    const cases = isDefault
      ? casesFor(samples, scaled(2000), seed)
      : casesFor(samples, scaled(400), 100 * seed + minorOf(kubernetes));
    const exchanges = await withControlPlane({ kubernetes, components: [] }, async ({ client }) => {
      const refused = await storeSamples(client, samples);
      if (isDefault) expect(refused).toEqual([]);
      return exchangesOf(cases, await askAll(client, cases));
    });
    const { explained, unexplained } = compare(modelWith(kubernetes, samples), exchanges);
    console.table({ requests: cases.length, ...explained, unexplained: unexplained.length });
    if (recording && isDefault) writeRecording(exchanges);
    expect(unexplained).toEqual([]);
  },
);
