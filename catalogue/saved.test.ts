import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { savedTraces, verdictOn } from './saved.ts';

const saved = savedTraces('.');

test.each(saved)('$path replays, and fails again', async (each) => {
  expect(await verdictOn(each), 'if the model changed on purpose: npm run update').toBe('reproduced');
});

test('traces/saved holds a trace for each known failure and the eviction storm, and nothing else', () => {
  expect(readdirSync('traces/saved').sort()).toEqual(saved.map(({ path }) => basename(path)).sort());
});

test("one defect's trace does not stand in for another's", async () => {
  expect(await verdictOn({ ...saved[0], path: saved[1].path })).toBe('of another failure');
});
