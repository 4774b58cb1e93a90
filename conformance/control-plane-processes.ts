// Child processes and a scratch folder that never outlive this process, however it ends.
import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

// A handler in this process would miss SIGKILL and running out of memory. So a shell is told the children's ids,
// a line at each change, and cleans up when its input closes, which the kernel sees to.
const WATCHDOG = 'while read -r line; do ids=$line; done; [ -z "$ids" ] || { kill -KILL $ids; sleep 1; }; rm -rf "$1"';

export interface Processes {
  readonly folder: string;
  /** Runs in the folder, with an empty environment, so that no kubeconfig or proxy setting reaches it. */
  start(name: string, file: string, flags: readonly string[]): void;
  stop(name: string): Promise<void>;
  /** Throws, with the end of its log, if a process has ended without being stopped. */
  assertRunning(): void;
  log(name: string): string;
  /** Stops every process and removes the folder. */
  close(): Promise<void>;
}

function ended(child: ChildProcess): Promise<void> {
  return new Promise((resolve) => child.once('exit', () => resolve()).once('error', () => resolve()));
}

export function createProcesses(): Processes {
  const folder = mkdtempSync(join(tmpdir(), 'kubeweave-'));
  // Detached, so that the terminal's Ctrl-C does not end the watchdog before its work is done.
  const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'watchdog', folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const cleanedUp = ended(watchdog);
  watchdog.stdin.on('error', () => {});

  const running = new Map<string, { child: ChildProcess; ended: Promise<void> }>();
  const stopping = new Set<string>();
  let crashed: string | undefined;
  const tellWatchdog = (): void => {
    watchdog.stdin.write(`${[...running.values()].map(({ child }) => child.pid ?? '').join(' ')}\n`);
  };
  const logFile = (name: string): string => join(folder, `${name}.log`);

  const processes: Processes = {
    folder,
    start(name, file, flags) {
      if (running.has(name)) throw new Error(`${name} is already running`);
      const log = openSync(logFile(name), 'a');
      const child = spawn(file, flags, {
        cwd: folder,
        env: { HOME: folder },
        detached: true,
        stdio: ['ignore', log, log],
      });
      closeSync(log);
      const forget = (): void => {
        running.delete(name);
        tellWatchdog();
        if (!stopping.delete(name)) crashed ??= name;
      };
      running.set(name, { child, ended: ended(child).then(forget) });
      tellWatchdog();
    },
    async stop(name) {
      const entry = running.get(name);
      if (!entry) return;
      stopping.add(name);
      // Nothing is kept, and the API server would take seconds to drain.
      entry.child.kill('SIGKILL');
      await entry.ended;
    },
    assertRunning() {
      if (crashed)
        throw new Error(
          `${crashed} ended unexpectedly:\n${processes.log(crashed).trimEnd().split('\n').slice(-8).join('\n')}`,
        );
    },
    log: (name) => readFileSync(logFile(name), 'utf8'),
    async close() {
      await Promise.all([...running.keys()].map(processes.stop));
      watchdog.stdin.end();
      await cleanedUp;
    },
  };
  return processes;
}

/** Loopback ports that were free a moment ago. */
export async function freePorts(count: number): Promise<number[]> {
  const listen = (): Promise<Server> =>
    new Promise((resolve, reject) => {
      const server = createServer().once('error', reject);
      server.listen(0, '127.0.0.1', () => resolve(server));
    });
  const servers = await Promise.all(Array.from({ length: count }, listen));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  return ports;
}
