// Where a child runs: in a network namespace that has only loopback, with a socket in it on which this process listens.
// One child at a time uses each, so that two can take the same port for their metrics.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';

export interface Network {
  readonly port: number;
  /** The words before a command that make it run there, and die with this process. */
  readonly prefix: readonly string[];
  /** Whether the command is then a child of the process that is started, in a PID namespace that ends with it. */
  readonly isIsolated: boolean;
  onConnection: ((socket: Socket) => void) | undefined;
}

const DIES_WITH_PARENT = ['setpriv', '--pdeathsig=KILL'];
/** It lives until the socket has arrived, and its namespaces have been opened. */
const LISTEN = `const server = net.createServer().listen(0, '127.0.0.1', () => process.send('', server));
  process.on('disconnect', () => process.exit())`;

function networkOf(server: Server, prefix: readonly string[], isIsolated: boolean): Network {
  const network: Network = {
    port: (server.address() as AddressInfo).port,
    prefix,
    isIsolated,
    onConnection: undefined,
  };
  server.unref().on('connection', (socket) => (network.onConnection ?? (() => socket.destroy()))(socket));
  return network;
}

function socketFrom(helper: ChildProcess): Promise<Server> {
  let said = '';
  helper.stderr?.setEncoding('utf8').on('data', (text: string) => (said += text));
  return new Promise((resolve, reject) => {
    helper.on('message', (_message, server) => resolve(server as Server)).on('error', reject);
    helper.on('close', () => reject(new Error(said.trim())));
  });
}

async function isolated(): Promise<Network> {
  const script = 'PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && exec "$@"';
  const helper = spawn(
    'unshare',
    ['--map-root-user', '--net', '/bin/sh', '-c', script, 'sh', process.execPath, '-e', LISTEN],
    {
      env: { PATH: process.env.PATH },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    },
  );
  const server = await socketFrom(helper);
  // A namespace lasts as long as someone has it open.
  const held = (name: string): string =>
    `--${name}=/proc/${process.pid}/fd/${openSync(`/proc/${helper.pid}/ns/${name}`, 'r')}`;
  const enter = ['nsenter', '--preserve-credentials', held('user'), held('net')];
  helper.kill('SIGKILL');
  await once(helper, 'exit');
  return networkOf(server, [...enter, ...DIES_WITH_PARENT, 'unshare', '--pid', '--kill-child'], true);
}

async function shared(): Promise<Network> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  return networkOf(server, DIES_WITH_PARENT, false);
}

/** Making one starts a process, so they are kept for the next child, and for the next check. */
const free: Network[] = [];
let refusal: Promise<string | undefined> | undefined;

/** Why children must share this machine's network, if they must. */
export function whyNotIsolated(): Promise<string | undefined> {
  return (refusal ??= isolated().then(
    (network) => void free.push(network),
    (error: Error) => error.message || 'unshare fails',
  ));
}

export async function takeNetwork(): Promise<Network> {
  const make = (await whyNotIsolated()) === undefined ? isolated : shared;
  return free.pop() ?? make();
}

export function returnNetwork(network: Network): void {
  network.onConnection = undefined;
  free.push(network);
}
