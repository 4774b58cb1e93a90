// One running process: its home, its start and end, and the wait until it is parked.
import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { join } from 'node:path';
import { setImmediate as turn } from 'node:timers/promises';
import { InputError } from '../../manifests/input-error.ts';
import type { ProcessEnd } from '../../model/client/user-controller.ts';
import { SECOND } from '../../model/objects/time.ts';
import { Inbox } from './inbox.ts';
import { type Network, returnNetwork } from './networks.ts';
import { Output } from './output.ts';
import { childrenOf, type Thread, Threads } from './threads.ts';

export interface Command {
  /** As the user wrote it. */
  readonly line: string;
  readonly words: readonly string[];
  /** The folder for each process's home. */
  readonly homes: string;
  /** Real milliseconds that it may take to park. */
  readonly patience: number;
  /** Its processes that have not ended. */
  readonly running: Set<Child>;
  warn(message: string): void;
}

export const NEEDS_PROC =
  "--command needs to read and write its own child's /proc files, as a plain Linux kernel allows";
const pause = new Int32Array(new SharedArrayBuffer(4));

function kubeconfigFor(port: number): string {
  const name = 'kubeweave';
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server: `http://127.0.0.1:${port}` } }],
    users: [{ name, user: {} }],
    contexts: [{ name, context: { cluster: name, user: name, namespace: 'default' } }],
    'current-context': name,
  });
}

/** Nothing else is inherited, since any variable may be a credential. */
function environmentOf(home: string, kubeconfig: string): NodeJS.ProcessEnv {
  return {
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    KUBECONFIG: kubeconfig,
    // With more, goroutines race, and Go's runtime can spin for ever on a clock that stands still.
    GOMAXPROCS: '1',
    PYTHONHASHSEED: '0',
    PYTHONUNBUFFERED: '1',
  };
}

export class Child {
  readonly inbox = new Inbox();
  readonly output = new Output();
  end: ProcessEnd | undefined;
  /** The command's own, once it is known. */
  pid: number | undefined;
  /** As they were when it last parked. */
  parked: readonly Thread[] = [];
  private readonly command: Command;
  private readonly started: ChildProcess;
  private threads: Threads | undefined;
  private hasParked = false;

  constructor(command: Command, network: Network) {
    this.command = command;
    const home = mkdtempSync(join(command.homes, 'home-'));
    const kubeconfig = join(home, 'kubeconfig');
    writeFileSync(kubeconfig, kubeconfigFor(network.port));
    network.onConnection = (socket) => this.inbox.accept(socket);
    // `env` takes the NAME=VALUE words before the program.
    const [program = '', ...args] = [
      ...network.prefix,
      'env',
      ...command.words.map((word) => word.replaceAll('{kubeconfig}', kubeconfig)),
    ];
    // In a process group of its own, so that Ctrl-C is not taken for its crash.
    const started = spawn(program, args, {
      env: environmentOf(home, kubeconfig),
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: true,
    });
    this.started = started;
    command.running.add(this);
    if (!network.isIsolated) this.pid = started.pid;
    started.unref();
    for (const pipe of [started.stdout, started.stderr] as Socket[])
      pipe.unref().on('data', (chunk: Buffer) => this.output.add(chunk));
    started.on('error', (error) => this.output.add(Buffer.from(error.message)));
    // What it has started could keep its pipes open.
    started.on('exit', () => this.signal(-(started.pid ?? NaN)));
    started.on('close', (code, signal) => {
      this.end = this.output.endWith(signal ? 128 + constants.signals[signal] : (code ?? 1));
      this.close();
      command.running.delete(this);
      rmSync(home, { recursive: true, force: true });
      returnNetwork(network);
    });
  }

  /** Until it has ended, or all its threads wait and all that it has sent is here. */
  async park(): Promise<void> {
    const deadline = performance.now() + this.command.patience;
    await turn();
    for (let looks = 0; !this.end; looks++) {
      const before = this.activity;
      const parked = this.look();
      if (!parked) Atomics.wait(pause, 0, 0, Math.min(0.03 * 1.3 ** looks, 2));
      await turn();
      if (parked && this.activity === before) {
        this.parked = parked;
        this.hasParked = true;
        return;
      }
      if (performance.now() > deadline) throw this.hangError();
    }
  }

  kill(): void {
    this.close();
    const { pid, exitCode, signalCode } = this.started;
    if (pid !== undefined && exitCode === null && signalCode === null) this.signal(-pid);
  }

  private get activity(): string {
    return `${this.output.bytes} ${this.inbox.traffic}`;
  }

  private look(): Thread[] | undefined {
    const pid = (this.pid ??= childrenOf(this.started.pid ?? 0)[0]);
    if (pid === undefined || this.started.exitCode !== null) return undefined;
    const parked = (this.threads ??= new Threads(pid)).ifParked();
    // A script waits for the programs that it runs before its `exec`.
    return parked && !this.hasParked && childrenOf(pid).length > 0 ? undefined : parked;
  }

  private signal(group: number): void {
    try {
      process.kill(group, 'SIGKILL');
    } catch {
      // None of the group is left.
    }
  }

  private close(): void {
    this.threads?.close();
    this.inbox.close();
  }

  private hangError(): InputError {
    const { line, patience } = this.command;
    const refusal = this.threads?.refusal;
    if (refusal !== undefined) {
      this.kill();
      return new InputError(`${NEEDS_PROC}: ${refusal}`, { file: line });
    }
    const last = this.output.take().at(-1);
    const cause =
      this.pid !== undefined && childrenOf(this.pid).length > 0
        ? 'it waits for a process of its own, which cannot be followed. Name the built program, or end the script with `exec`'
        : `it has worked for ${patience / SECOND} s of real time without waiting for a request or a timer`;
    this.kill();
    return new InputError(`the controller hangs: ${cause}${last === undefined ? '' : `; it last printed: ${last}`}`, {
      file: line,
    });
  }
}
