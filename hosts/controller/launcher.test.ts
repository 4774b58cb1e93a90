import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { simulate } from '../../library/index.ts';
import { files, forNotes, podOf } from '../testing.ts';

test("the warning of a refusal is printed, and not taken for the controller's own output", async () => {
  const printed: string[] = [];
  // Not a spy, which would also record the calls that the sandbox keeps from it.
  vi.stubGlobal('console', { ...console, warn: (text: string) => void printed.push(text) });
  onTestFinished(() => void vi.unstubAllGlobals());
  const controller = forNotes(async () => {
    console.warn('its own');
    await (async () => execFileSync(process.execPath, ['--version']))().catch(() => {});
  });
  await simulate({ files, controller });
  expect(printed).toEqual([expect.stringContaining('was refused the child process')]);
});

test.each([
  ['5', [expect.stringMatching(/pod a fits none of the assumed nodes .*Insufficient cpu/)]],
  ['1', []],
])('a pod of the controller that asks for %s cpu is named if no assumed node holds it', async (cpu, expected) => {
  const warnings: string[] = [];
  const controller = forNotes(async (note, client) => void (await client.apply(podOf(note, cpu))));
  await simulate({ files, controller, onWarning: (message) => warnings.push(message) });
  expect(warnings).toEqual(expected);
});
