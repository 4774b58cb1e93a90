import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../manifests/input-error.ts';
import { loadScenario } from '../../manifests/load.ts';
import { explore } from '../../catalogue/testing.ts';
import { casesOf, readSamples, RECORDING } from './cases.ts';

const RUNS = Number(process.env.RUNS ?? 10);
const [samples, unjudged, surroundings] = ['samples', 'unjudged', 'surroundings'].map(readSamples) as any[];
const slice = <T>(all: T[], size: number) =>
  size >= all.length ? all : fc.sample(fc.noBias(fc.constantFrom(...all)), { seed: 1, numRuns: size });

/** Where the loader's verdict is not the server's, with the letters of the damage. */
const DIFFERENCES: [RegExp, string][] = [
  // The loader takes the empty string, and a null in a map, for an absent field.
  [/(TrafficPolicy|nodeName|hostname|protocol|Mode|selectPolicy)$/, 'e'],
  [/^LimitRange .*\.(cpu|storage)$/, 'n'],
  // A dump may have been rid of its Secrets' data.
  [/^Secret (tls|registry) (data|stringData)/, 'mnoexth'],
  // Finer rules for what the model never reads.
  [/(caBundle|expression|forZones.0.name|nfs.path|hostPath.type|containerResource.name)$/, 'xth'],
  [/maxLimitRequestRatio.cpu$/, 'i'],
  // The server also takes these: bytes as a list, a negative limit, a LimitRange that it names itself, and in a dry
  // run any node port.
  [/(caBundle|tls.crt)$/, 'lu'],
  [/^LimitRange .*[12]\.\w+\.(cpu|storage)$|nodePort$/, 'gi'],
  [/^LimitRange limits metadata/, 'mnoe'],
];

function loaded(objects) {
  try {
    return loadScenario([{ text: JSON.stringify(objects), name: 'in.json' }], { nodes: 2 });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    expect(error.message).toMatch(/^in\.json:1: .{12}/);
    expect(error.message, 'a rule tripped over the field').not.toContain('has the wrong type');
    return undefined;
  }
}

test('the loader refuses a damaged object when a real server does', () => {
  const real = JSON.parse(readFileSync(RECORDING, 'utf8'));
  const disagreements = slice(casesOf(samples), 30 * RUNS)
    .filter(({ field, damage, object }) => !!loaded([object]) !== real[field].includes(damage))
    .filter(({ field, damage }) => !DIFFERENCES.some(([fields, all]) => fields.test(field) && all.includes(damage)));
  expect(disagreements.map(({ field, damage }) => `${field} ${damage}`)).toEqual([]);
});

test.each([
  ['manifest', samples],
  ['dump, removed version or policy', unjudged],
])('a damaged %s is refused, or crashes no controller', async (_what, objects) => {
  expect(loaded([...surroundings, ...objects])).toBeDefined();
  let checked = 0;
  for (const { sample, object } of slice(casesOf(objects), RUNS)) {
    const whole = loaded([...surroundings, ...objects.filter((each) => each !== sample), object]);
    if (whole) checked += (await explore(whole.scenario, { runs: 1 })).tally.runs;
  }
  expect(checked).toBeGreaterThan(0);
});
