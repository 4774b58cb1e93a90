import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { simulate } from '../../api/index.ts';
import { files, forNotes } from '../testing.ts';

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
