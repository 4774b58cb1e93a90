// One start of the command: its end, its connections, and the wait until it is parked.
import { type ChildProcess, spawn } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { constants } from 'node:os';
import { setImmediate as turn } from 'node:timers/promises';
import { createSecureContext, TLSSocket } from 'node:tls';
import { InputError } from '../../manifests/input-error.ts';
import type { ProcessEnd } from '../../model/client/user-controller.ts';
import { SECOND } from '../../model/objects/time.ts';
import { createHome } from './files.ts';
import { Inbox } from './inbox.ts';
import type { Network, Networks } from './networks.ts';
import { Output } from './output.ts';
import { hasEnded } from './threads.ts';
import { Tree } from './tree.ts';
import { Wires } from './wires.ts';

export interface Command {
  /** As the user wrote it. */
  readonly line: string;
  readonly words: readonly string[];
  readonly networks: Networks;
  /** Those on which mocks are served. */
  readonly mockPorts: readonly number[];
  /** Real milliseconds that it may take to park. */
  readonly patience: number;
  /** Its processes that have not ended. */
  readonly running: Set<Child>;
  /** Whether a process of it has been seen to be one of Go's. */
  isGo: boolean;
  warn(message: string): void;
}

export interface Start {
  readonly wall: number;
  readonly seed: string;
  /** That of its service account. */
  readonly namespace: string;
  /** Whether a name is to resolve. */
  readonly lookUp: (name: string) => boolean;
}

export const NEEDS_PROC = "needs to read and write its own child's /proc files, as a plain Linux kernel allows";
const TLS_HANDSHAKE = 0x16;
const pause = new Int32Array(new SharedArrayBuffer(4));

/** Empty if its process has ended. */
function procFile(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch (error) {
    if (hasEnded(error)) return '';
    throw error;
  }
}

function kill(id: number): void {
  try {
    process.kill(id, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

export class Child {
  readonly wires = new Wires();
  readonly inbox = new Inbox(this.wires);
  readonly output = new Output();
  readonly network: Network;
  end: ProcessEnd | undefined;
  /** From when the command's own process is known, until that ends. */
  tree: Tree | undefined;
  private readonly command: Command;
  private readonly start: Start;
  /** The parent of the command's process. */
  private readonly started: ChildProcess;
  private isOver = false;

  constructor(command: Command, network: Network, start: Start) {
    this.command = command;
    this.network = network;
    this.start = start;
    const { words, networks, mockPorts, running } = command;
    const { port, run } = network;
    const home = createHome(networks.files, { ...start, words, port, run, hasMocks: mockPorts.length > 0 });
    network.visitor = {
      accept: (socket) => this.accept(socket),
      lookUp: (name) => (this.wires.note(), start.lookUp(name)),
    };
    // `env` takes the NAME=VALUE words before the program.
    const [program = '', ...args] = [...network.prefix, 'env', `--chdir=${process.cwd()}`, ...home.words];
    // In a process group of its own, so that Ctrl-C is not taken for its crash.
    const started = spawn(program, args, { env: home.env, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
    this.started = started;
    running.add(this);
    started.unref();
    for (const pipe of [started.stdout, started.stderr] as Socket[])
      pipe.unref().on('data', (chunk: Buffer) => this.output.add(chunk));
    started.on('error', (error) => this.output.add(Buffer.from(error.message)));
    started.on('exit', () => {
      this.close();
      // What it has started could keep its pipes open.
      kill(-(started.pid ?? NaN));
    });
    started.on('close', (code, signal) => {
      this.end = this.output.endWith(signal ? 128 + constants.signals[signal] : (code ?? 1));
      this.close();
      running.delete(this);
      rmSync(home.folder, { recursive: true, force: true });
      networks.giveBack(network);
    });
  }

  /** Until it has ended, or all its threads wait and all that it has sent is here. */
  async park(): Promise<void> {
    const deadline = performance.now() + this.command.patience;
    await turn();
    for (let looks = 0; !this.end; looks++) {
      const before = this.activity;
      const isParked = before !== undefined && this.isParked();
      if (!isParked) Atomics.wait(pause, 0, 0, Math.min(0.05 * 1.3 ** looks, 2));
      await turn();
      if (isParked && this.activity === before) return;
      if (performance.now() > deadline) throw this.refusal(this.whyNotParked());
    }
    // That would be taken for its crash.
    const clash = this.network.isIsolated ? undefined : this.output.find(/address already in use/i);
    if (clash !== undefined)
      throw this.refusal(
        `without a network namespace, the controller's processes cannot all have one port. Switch it off: ${clash}`,
      );
  }

  kill(): void {
    const { pid } = this.started;
    // Its parent then reaps it and ends. In a container, nobody may be there to reap an orphan.
    if (pid !== undefined && !this.isOver) kill(this.ownProcess() ?? -pid);
    this.close();
  }

  private get activity(): string | undefined {
    const { traffic } = this.wires;
    return traffic && `${this.output.bytes} ${traffic}`;
  }

  private ownProcess(): number | undefined {
    const { pid } = this.started;
    return parseInt(procFile(`${pid}/task/${pid}/children`)) || undefined;
  }

  private isParked(): boolean {
    if (this.isOver) return false;
    try {
      const pid = this.tree ? undefined : this.ownProcess();
      if (pid) this.tree = new Tree(pid, this.start.wall, this.start.seed);
      return this.tree?.isParked() ?? false;
    } catch (error) {
      throw this.refusal(`--command ${NEEDS_PROC}: ${(error as Error).message}`);
    }
  }

  private accept(socket: Socket): void {
    const { wires, inbox } = this;
    if (this.isOver) return void socket.destroy();
    wires.add(socket.setNoDelay());
    if (socket.localPort === this.network.port) return inbox.accept(socket);
    socket.once('readable', () => {
      const first = socket.read() as Buffer | null;
      if (!first) return;
      socket.unshift(first);
      inbox.accept(first[0] === TLS_HANDSHAKE ? wires.add(this.secured(socket)) : socket);
    });
  }

  private secured(socket: Socket): TLSSocket {
    const { authority } = this.command.networks.files;
    return new TLSSocket(socket, {
      isServer: true,
      secureContext: createSecureContext(authority.serving),
      SNICallback: (host, give) =>
        void authority
          .contextFor(host)
          .then((context) => give(null, context), give)
          .finally(this.wires.expect()),
    });
  }

  private close(): void {
    this.isOver = true;
    this.tree?.close();
    this.tree = undefined;
    this.wires.close();
  }

  private whyNotParked(): string {
    const { tree } = this;
    if (tree?.refusal !== undefined) return `--command ${NEEDS_PROC}: ${tree.refusal}`;
    const busy = tree?.busy === this.ownProcess() ? '' : procFile(`${tree?.busy}/comm`).trim();
    const last = this.output.take().at(-1);
    return (
      `the controller hangs: ${busy ? `its process ${busy}` : 'it'} has worked or slept for ${this.command.patience / SECOND} s ` +
      `of real time without waiting for a request or a timer${last === undefined ? '' : `; it last printed: ${last}`}`
    );
  }

  private refusal(message: string): InputError {
    this.kill();
    return new InputError(message, { file: this.command.line });
  }
}
