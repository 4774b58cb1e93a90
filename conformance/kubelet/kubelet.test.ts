import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { brotliDecompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { compiledFile } from '../../check/compiled.ts';
import { evictionRank } from '../../model/kubelet/eviction-rank.ts';
import { parseTrace } from '../../traces/read-trace.ts';
import { compareKubelets } from './compare.ts';
import { readKubeletRecording } from './recording.ts';
import { asKubeletScenario } from './replay.ts';
import {
  GENERATED_RECORDINGS,
  generatedScenario,
  recordingFile,
  SEEDS,
  writtenNames,
  writtenScenario,
} from './testing.ts';

const generated = JSON.parse(brotliDecompressSync(readFileSync(GENERATED_RECORDINGS)).toString());
const compare = (name, broken?, scenario = writtenScenario(name)) =>
  compareKubelets(scenario, readKubeletRecording(recordingFile(name)), broken);

test.each(writtenNames)('the model does what real kubelets did in %s', (name) => {
  expect(compare(name)).toEqual([]);
});

test('and in every generated scenario', () => {
  expect(SEEDS.flatMap((seed) => compareKubelets(generatedScenario(seed), generated[seed - 1]))).toEqual([]);
});

test('a kubelet that ranks its victims by priority first does not', () => {
  const byPriority = (pod, ...rest: [string, boolean]) => [pod.spec.priority, ...evictionRank(pod, ...rest)];
  const broken = { kubelet: { evictionRank: byPriority } };
  expect(compare('victims', broken).join()).toContain('the victims were');
  expect(SEEDS.some((seed) => compareKubelets(generatedScenario(seed), generated[seed - 1], broken).length > 0)).toBe(
    true,
  );
});

test('nor one that fails an evicted pod whatever its exit code', () => {
  expect(compare('victims', { kubelet: { phaseFollowsExitCodes: false } }).join()).toContain(
    'pod slightly ended Succeeded',
  );
});

test('nor one whose hooks take no time', () => {
  const scenario = { ...writtenScenario('stopping'), settings: { 'kubelet-delays': 'false' } };
  expect(compare('stopping', undefined, scenario).join()).toContain('pod drains');
});

test('the driver starts nothing outside its namespaces', () => {
  const { status, stderr } = spawnSync(process.execPath, [fileURLToPath(compiledFile('conformance/kubelet/driver'))]);
  expect([status, String(stderr)]).toEqual([1, expect.stringContaining('no kubelet is started')]);
});

test.each([
  ['eviction-storm', ['pressure node-1 disk', 'wait 60s']],
  ['tombstone-ignored', undefined],
])('the trace %s is for real kubelets the lines %j', (name, lines) => {
  const file = `traces/saved/${name}.json`;
  const scenario = asKubeletScenario(parseTrace(readFileSync(file, 'utf8'), file));
  expect(scenario?.operations.map(({ line }) => line)).toEqual(lines);
});
