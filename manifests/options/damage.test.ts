// Options as people mistype them: each is read, and then survives a run, or is refused with its place and a cause.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, parseDuration } from '../../model/objects/time.ts';
import { explore } from '../../catalogue/testing.ts';
import { InputError } from '../input-error.ts';
import { load, refusal, WEB } from '../testing.ts';
import { specSchema } from './scenario-schema.ts';
import { allSettings } from './settings.ts';

const RUNS = Number(process.env.RUNS ?? 60);

const pieces = fc.constantFrom('', ' ', '-', '.', ',', '=', '/', '<', '%', '0', 'e', 'h', 'Ei', '\0', '9'.repeat(11));
const damaged = (text: string) =>
  fc
    .tuple(fc.noBias(fc.nat(text.length)), fc.nat(2), pieces)
    .map(([at, length, put]) => text.slice(0, at) + put + text.slice(at + length));

async function runsOrRefuses(input: string, options: object, place: RegExp) {
  let loaded;
  try {
    loaded = load(input, options);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return void expect(error.message).toMatch(new RegExp(`^${place.source}: .{8}`));
  }
  await explore(loaded.scenario, { runs: 1 });
}

test('a damaged duration is refused, or is whole milliseconds that Go could hold', () => {
  const law = fc.property(fc.constantFrom('1h30m', '1.5s', '250ms', '0').chain(damaged), (text) => {
    const duration = parseDuration(text) ?? 0;
    expect(Number.isInteger(duration) && duration >= 0 && duration < 2 ** 63 / 1e6).toBe(true);
    expect(duration - parseDuration(formatDuration(duration))!).toBeLessThan(1000);
  });
  fc.assert(law, { seed: 1, numRuns: 5 * RUNS });
  expect(refusal(WEB, { time: '2562048h' })).toMatch(/^--time: expected a duration/);
});

test('a damaged --set', async () => {
  const sets = fc
    .noBias(fc.constantFrom(...allSettings))
    .chain((setting) => damaged(setting.default || 'cpu=1').map((value) => ({ [setting.name]: value })));
  const law = fc.asyncProperty(sets, (set) => runsOrRefuses(WEB, { set, nodes: 1 }, /--set/));
  await fc.assert(law, { seed: 1, numRuns: RUNS });
});

test('a damaged --node-size', async () => {
  const law = fc.asyncProperty(damaged('cpu=1.5,memory=1Gi,pods=9,a.b/c=1'), (nodeSize) =>
    runsOrRefuses(WEB, { nodeSize }, /(--node-size|in\.yaml:\d+)/),
  );
  await fc.assert(law, { seed: 1, numRuns: RUNS / 2 });
});

test('a Scenario with anything in any field', async () => {
  const fields = fc.noBias(fc.constantFrom(...Object.keys(specSchema().shape)));
  const odd = [null, '', 'x', 'constructor', 'a\0b', 'a'.repeat(5000), 0, -1, 1.5, 2 ** 60, true, {}, { a: {} }];
  const values = fc.constantFrom(...odd.flatMap((each) => [each, [each], [{ do: each }], [{ then: each }]]));
  const law = fc.asyncProperty(fields, fc.noBias(values), (field, value) => {
    const scenario = { apiVersion: 'kubeweave/v1', kind: 'Scenario', spec: { [field]: value } };
    return runsOrRefuses(JSON.stringify(scenario), {}, /in\.yaml:1/);
  });
  await fc.assert(law, { seed: 1, numRuns: 3 * RUNS });
});

test('a time beyond the calendar never comes', async () => {
  const set = { 'default-unreachable-toleration-seconds': '999999999999999' };
  const steps = [{ do: 'poweroff node-1' }];
  const { tally } = await explore(load(WEB, { set, steps, nodes: 1 }).scenario, { runs: 1 });
  expect(tally).toMatchObject({ runs: 1, undecided: 0 });
});
