// By default a slice. With KUBEWEAVE_RECORD, all that has a recording, which takes a quarter of an hour.
import { readFileSync, writeFileSync } from 'node:fs';
import { brotliCompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { parseTrace } from '../../traces/read-trace.ts';
import { replayOnReal } from '../forcing/replay-real.ts';
import { recording, scaled } from '../testing.ts';
import { compareKubelets } from './compare.ts';
import { runOnRealKubelets } from './containment.ts';
import { formatKubeletRecording } from './recording.ts';
import {
  GENERATED_RECORDINGS,
  generatedScenario,
  recordingFile,
  SEEDS,
  writtenNames,
  writtenScenario,
} from './testing.ts';

const firstSeed = Number(process.env.KUBEWEAVE_SEED || 1);

test('the model does what real kubelets do', async () => {
  const names = recording ? writtenNames : ['victims', 'stopping', 'admission'];
  const seeds = recording ? SEEDS : Array.from({ length: scaled(5) }, (_, index) => firstSeed + index);
  const scenarios = [...names.map(writtenScenario), ...seeds.map(generatedScenario)];
  const recordings = await runOnRealKubelets(scenarios);
  if (recording) {
    names.forEach((name, index) => writeFileSync(recordingFile(name), formatKubeletRecording(recordings[index])));
    writeFileSync(GENERATED_RECORDINGS, brotliCompressSync(JSON.stringify(recordings.slice(names.length))));
  }
  const differences = [...names, ...seeds].flatMap((name, index) =>
    compareKubelets(scenarios[index], recordings[index]).map((difference) => `${name}: ${difference}`),
  );
  expect(differences).toEqual([]);
});

test('real kubelets reproduce the eviction storm', async () => {
  const file = 'traces/saved/eviction-storm.json';
  const result = await replayOnReal(parseTrace(readFileSync(file, 'utf8'), file));
  expect(result).toMatchObject({ verdict: 'reproduced', kubelets: 'real' });
});
