// The host for a controller in any language: it runs as a child process.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads';
import { InputError } from '../../manifests/input-error.ts';
import { splitWords } from '../../manifests/lines/words.ts';
import { addIfNew } from '../../model/objects/sets.ts';
import { SECOND } from '../../model/objects/time.ts';
import type { Launcher } from '../../run/run.ts';
import { type HostedOptions, hostedLauncher } from '../controller/launcher.ts';
import type { Child } from './child.ts';
import { whyNotIsolated } from './networks.ts';
import { LockstepProcess } from './process.ts';

const HANG_AFTER = 30 * SECOND;
const HOMES = 'kubeweave/homes';
const PLACE = { file: '--command' };
const IN_A_CONTAINER = 'Run the check in a container of node:22 for linux/amd64';

/** Workers share the main thread's, as they are ended without a chance to clean up. */
function homes(): string {
  const known = getEnvironmentData(HOMES) as string | undefined;
  if (known) return known;
  const folder = mkdtempSync(join(tmpdir(), 'kubeweave-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  setEnvironmentData(HOMES, folder);
  return folder;
}

function wordsOf(line: string): string[] {
  try {
    return splitWords(line);
  } catch (error) {
    throw new InputError((error as Error).message, PLACE);
  }
}

export async function commandLauncher(
  line: string,
  options: HostedOptions & Readonly<{ hangAfter?: number; done?: AbortSignal }>,
): Promise<Launcher> {
  if (process.platform !== 'linux' || process.arch !== 'x64')
    throw new InputError(`works only on Linux on x86-64. ${IN_A_CONTAINER}`, PLACE);
  if (spawnSync('setpriv', ['--pdeathsig=KILL', 'true']).status !== 0)
    throw new InputError(
      `needs setpriv of util-linux 2.33 or later, so that no process outlives the check. ${IN_A_CONTAINER}`,
      PLACE,
    );
  const warned = new Set<string>();
  const warn = (message: string): void => void (addIfNew(warned, message) && options.onWarning?.(message));
  const running = new Set<Child>();
  options.done?.addEventListener('abort', () => running.forEach((child) => child.kill()));
  const command = {
    warn,
    running,
    line,
    words: wordsOf(line),
    homes: homes(),
    patience: options.hangAfter ?? HANG_AFTER,
  };
  const refusal = await whyNotIsolated();
  if (refusal !== undefined)
    warn(
      `the controller gets no network namespace (${refusal}), so it can reach whatever this machine can. ` +
        'Several of its processes run at once: switch off its metrics and health ports',
    );
  return hostedLauncher(
    { name: line, cached: [], isDeterministic: false, spawn: (link) => new LockstepProcess(command, link) },
    options,
  );
}
