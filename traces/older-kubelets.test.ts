import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseTrace } from './read-trace.ts';
import { replayTrace } from './replay.ts';

test('a trace of 0.1.0 reproduces, although its pods have a probe, a hook and an unsafe sysctl that were not read then', async () => {
  const file = 'traces/testdata/probes-0.1.0.json';
  const text = readFileSync(file, 'utf8');
  expect((await replayTrace(parseTrace(text, file))).verdict).toBe('reproduced');
  expect((await replayTrace(JSON.parse(text))).verdict).not.toBe('reproduced');
});
