import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { DEFAULT_OUT } from '../../check/trace-files.ts';
import { kubeconfigOf, removeKubeconfig, writeKubeconfig } from '../../hosts/served/kubeconfig.ts';
import { type Served, serveScenario } from '../../hosts/served/server.ts';
import { plural } from '../../invariants/wording.ts';
import { InputError } from '../../manifests/input-error.ts';
import { splitWords } from '../../manifests/lines/words.ts';
import { loadScenario } from '../../manifests/load.ts';
import { IN_CODE } from '../../model/environment/scenario.ts';
import { nodesOf } from '../../model/environment/size.ts';
import { inputText } from '../../report/input-text.ts';
import { shellQuote } from '../../report/terminal.ts';
import { type ScenarioFlags, scenarioOptions } from '../flags.ts';
import { Exit, type Io, print, warn } from '../io.ts';

export interface ServeFlags extends ScenarioFlags {
  readonly port?: number;
  readonly kubeconfig?: string;
  readonly exec?: string;
  readonly verbose?: boolean;
}

function wordsOf(line: string): string[] {
  try {
    return splitWords(line);
  } catch (error) {
    throw new InputError((error as Error).message, { file: '--exec' });
  }
}

/** Gives the program's exit status, as a shell would. */
async function execute(
  [program = '', ...args]: readonly string[],
  kubeconfig: string,
  served: Served,
  signal: AbortSignal,
): Promise<Exit> {
  // Helm prefers its own variables to a kubeconfig, and they could lead to a real cluster.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(HELM_KUBE|KUBERNETES_(SERVICE_|MASTER))/.test(name),
  );
  // With the second, envtest starts no API server of its own.
  const env = { ...Object.fromEntries(inherited), KUBECONFIG: kubeconfig, USE_EXISTING_CLUSTER: 'true' };
  const child = spawn(program, args, { env, stdio: 'inherit' });
  signal.addEventListener('abort', () => child.kill());
  const ended = once(child, 'exit').catch(({ code }: NodeJS.ErrnoException) => {
    throw new InputError(code === 'ENOENT' ? `there is no program ${program}` : `${program} cannot be run (${code})`, {
      file: '--exec',
    });
  });
  try {
    const [status, name] = (await Promise.race([ended, served.failed])) as [number | null, NodeJS.Signals];
    return (status ?? 128 + constants.signals[name]) as Exit;
  } finally {
    child.kill();
  }
}

export async function serve(inputs: readonly string[], flags: ServeFlags, io: Io): Promise<Exit> {
  const command = flags.exec === undefined ? undefined : wordsOf(flags.exec);
  // Clients can make an object of any kind, as a user's controller can.
  const loaded = loadScenario(inputs, { ...scenarioOptions(flags), controller: IN_CODE });
  const { scenario } = loaded;
  const signal = io.catchInterrupt();
  const served = await serveScenario(scenario, { port: flags.port, onWarning: (message) => warn(io, message) });
  const folder = command && flags.kubeconfig === undefined ? mkdtempSync(join(tmpdir(), 'kubeweave-')) : undefined;
  const file = resolve(flags.kubeconfig ?? join(folder ?? DEFAULT_OUT, 'kubeconfig'));
  try {
    writeKubeconfig(file, kubeconfigOf(served.access, flags.namespace ?? 'default'));
    if (command && !flags.verbose) return await execute(command, file, served, signal);
    const cluster = `Kubernetes ${scenario.kubernetes} with ${plural(nodesOf(scenario).length, 'node')}`;
    print(io.stderr, (terminal) => [
      ...inputText(terminal, loaded, flags.verbose ?? false),
      `Serving a model of ${cluster} at ${served.access.server}. Ctrl-C ends it, and nothing is kept.`,
    ]);
    if (command) return await execute(command, file, served, signal);
    io.stdout.write(`export KUBECONFIG=${shellQuote(file)}\n`);
    if (!signal.aborted) await Promise.race([once(signal, 'abort'), served.failed]);
    return Exit.ok;
  } finally {
    removeKubeconfig(file);
    if (folder) rmSync(folder, { recursive: true, force: true });
    await served.close();
  }
}
