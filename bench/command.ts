// Times whole commands, start-up included, against a Node that does nothing.
import { spawnSync } from 'node:child_process';

/** Extra root certificates alone triple Node's start, which would flatter every ratio. */
const BARE = { PATH: process.env.PATH };
const canPin = spawnSync('taskset', ['-c', '0', 'true']).status === 0;

export interface Timed {
  readonly milliseconds: number;
  readonly status: number | null;
  readonly stdout: string;
}

export interface Conditions {
  /** It keeps to this one, if the system has taskset. */
  readonly core?: string;
  readonly timeout?: number;
  /** By default nothing is inherited. */
  readonly env?: NodeJS.ProcessEnv;
}

export function timeNode(args: readonly string[], { core, timeout, env = BARE }: Conditions = {}): Timed {
  const [program = '', ...rest] = [...(canPin && core ? ['taskset', '-c', core] : []), process.execPath, ...args];
  const began = performance.now();
  const { status, stdout } = spawnSync(program, rest, { env, encoding: 'utf8', timeout, killSignal: 'SIGKILL' });
  return { milliseconds: performance.now() - began, status, stdout };
}

export const timeEmptyNode = (conditions: Conditions): number => timeNode(['-e', '0'], conditions).milliseconds;
