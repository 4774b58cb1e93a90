// Where a child runs: in a network namespace that has only loopback, with sockets in it on which this process listens.
// One child at a time uses each, so that two can take the same port for their metrics.
import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket as UdpSocket } from 'node:dgram';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { delimiter } from 'node:path';
import { createRun, type Files } from './files.ts';
import { answerQuery } from './names.ts';

export interface Visitor {
  accept(socket: Socket): void;
  /** Whether the name is to resolve. */
  lookUp(name: string): boolean;
}

export interface Network {
  /** The API server's, for plain HTTP. */
  readonly port: number;
  /** The words before a command that make it run there, as a child of the process that is started, and die with this one. */
  readonly prefix: readonly string[];
  readonly isIsolated: boolean;
  /** The folder that a child sees as /run, if any. */
  readonly run: string | undefined;
  visitor: Visitor | undefined;
  listen(port: number): Promise<void>;
  /** To a port of the child's. Undefined if that refuses. */
  connect(port: number): Promise<Socket | undefined>;
}

const LOOPBACK = '127.0.0.1';

/** Runs in the namespaces, and makes there each socket that it is asked for. */
const SOCKET_MAKER = `process.on('disconnect', () => process.exit()).on('message', ({ verb, port }) => {
  const give = () => process.send('', made, () => made.close?.());
  const made = verb === 'listen' ? net.createServer().listen(port, '${LOOPBACK}', give)
    : verb === 'bind' ? dgram.createSocket('udp4').bind(port, '${LOOPBACK}', give)
    : net.connect(port, '${LOOPBACK}', give);
  made.on('error', (error) => process.send(error.message));
})`;

/** SIOCSIFFLAGS, for where `ip` is missing. Debian and Ubuntu always have Perl. */
const LOOPBACK_UP = 'socket(S, 2, 2, 0); ioctl(S, 0x8914, $flags = pack("a16sx22", "lo", 1)) or exit 1';

/** A new /run holds the service account, and hides a real one, as well as the sockets of the machine's daemons. */
const SET_UP = `PATH=$PATH:/usr/sbin:/sbin
ip link set lo up || perl -e '${LOOPBACK_UP}' || exit
[ -z "$2" ] || mount -n --bind "$2" /run || exit
mount -n --bind "$1/resolv.conf" /etc/resolv.conf
exec "$3" -e "$4"`;

class SocketMaker {
  readonly helper: ChildProcess;
  private failure: Error | undefined;
  private onAnswer: ((socket?: unknown) => void) | undefined;

  constructor({ folder }: Files, run = '') {
    const script = ['/bin/sh', '-c', SET_UP, 'sh', folder, run, process.execPath, SOCKET_MAKER];
    // In a process group of its own, so that it is still there for what a check does after Ctrl-C.
    const helper = (this.helper = spawn('unshare', ['--map-root-user', '--net', '--mount', ...script], {
      env: { PATH: process.env.PATH },
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
      detached: true,
    }));
    let said = '';
    helper.stderr?.setEncoding('utf8').on('data', (text: string) => (said += text));
    const fail = (error: Error): void => {
      this.failure ??= error;
      this.onAnswer?.();
    };
    helper.on('error', fail).on('close', () => fail(new Error(said.trim() || 'unshare fails')));
    helper.on('message', (_text, socket) => this.onAnswer?.(socket));
  }

  /** One at a time. Undefined if there is none to be had. */
  async make<T>(verb: 'listen' | 'bind' | 'connect', port: number): Promise<T | undefined> {
    const { helper } = this;
    const holds = [helper, helper.channel, helper.stderr as Socket];
    for (const each of holds) each?.ref();
    helper.send?.({ verb, port }, () => {});
    const socket = this.failure ?? (await new Promise<unknown>((resolve) => (this.onAnswer = resolve)));
    for (const each of holds) each?.unref();
    if (this.failure) throw this.failure;
    return socket as T | undefined;
  }
}

function serve(server: Server, network: Network): void {
  server.unref().on('connection', (socket) => (network.visitor ? network.visitor.accept(socket) : socket.destroy()));
}

async function isolated(files: Files): Promise<Network> {
  const needed = [files.folder, process.cwd(), process.execPath, ...(process.env.PATH?.split(delimiter) ?? [])];
  const run = needed.some((path) => path.startsWith('/run/')) ? undefined : createRun(files);
  const maker = new SocketMaker(files, run);
  const { pid } = maker.helper;
  const listenOn = async (port: number): Promise<Server> => {
    const server = await maker.make<Server>('listen', port);
    if (!server) throw new Error(`port ${port} cannot be opened in a network namespace`);
    return server;
  };
  const server = await listenOn(0);
  // The id of a process may come to stand for another, but what is held open does not.
  const held = (name: string): string => `/proc/${process.pid}/fd/${openSync(`/proc/${pid}/ns/${name}`, 'r')}`;
  const enter = [`--user=${held('user')}`, `--net=${held('net')}`, `--mount=${held('mnt')}`];
  const open = new Set<number>();
  const network: Network = {
    port: (server.address() as AddressInfo).port,
    // All of a PID namespace ends with its first process.
    prefix: [
      'nsenter',
      '--preserve-credentials',
      ...enter,
      'setpriv',
      '--pdeathsig=KILL',
      'unshare',
      '--pid',
      '--kill-child',
    ],
    isIsolated: true,
    run,
    visitor: undefined,
    async listen(port) {
      if (!open.has(port)) serve(await listenOn(port), network);
      open.add(port);
    },
    connect: (port) => maker.make<Socket>('connect', port),
  };
  serve(server, network);
  const names = await maker.make<UdpSocket>('bind', 53);
  names?.unref().on('message', (query, { port, address }) => {
    const answer = answerQuery(query, (name) => network.visitor?.lookUp(name) ?? false);
    if (answer) names.send(answer, port, address, () => {});
  });
  return network;
}

async function shared(): Promise<Network> {
  const server = createServer().listen(0, LOOPBACK);
  await once(server, 'listening');
  const network: Network = {
    port: (server.address() as AddressInfo).port,
    prefix: ['setpriv', '--pdeathsig=TERM', '/bin/sh', '-c', 'trap "kill -KILL 0" TERM; "$@" & wait $!', 'sh'],
    isIsolated: false,
    run: undefined,
    visitor: undefined,
    listen: () => Promise.resolve(),
    connect: (port) =>
      new Promise((resolve) => {
        const socket: Socket = connect(port, LOOPBACK, () => resolve(socket)).on('error', () => resolve(undefined));
      }),
  };
  serve(server, network);
  return network;
}

/** Making one starts a process, so they are kept for the next child, and for the next check. */
export class Networks {
  readonly files: Files;
  /** Why children must share this machine's network, if they must. */
  readonly refusal: Promise<string | undefined>;
  private readonly free: Network[] = [];

  constructor(files: Files) {
    this.files = files;
    this.refusal = isolated(files).then(
      (network) => void this.free.push(network),
      (error: Error) => error.message,
    );
  }

  async take(): Promise<Network> {
    const isAllowed = (await this.refusal) === undefined;
    return this.free.pop() ?? (isAllowed ? isolated(this.files) : shared());
  }

  giveBack(network: Network): void {
    network.visitor = undefined;
    this.free.push(network);
  }
}
