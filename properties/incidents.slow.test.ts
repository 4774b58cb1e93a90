import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { checkLoaded } from '../check/check.ts';
import { loadScenario } from '../manifests/load.ts';
import { hiddenAmong, incidents, propertyBrokenBy } from './incidents.ts';

it.each(incidents)('finds %s among sound workloads, by default', async (incident) => {
  const found = fc.asyncProperty(hiddenAmong(incident, 10), async (objects) => {
    const { traces } = await checkLoaded(loadScenario([{ objects }], { failFast: true, workers: 1 }), {
      unshrunk: true,
    });
    expect(traces.map(({ finding }) => finding.property)).toEqual([propertyBrokenBy(incident)]);
  });
  await fc.assert(found, { seed: 1 + incidents.indexOf(incident), numRuns: 1, endOnFailure: true });
});
