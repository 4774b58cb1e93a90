// Times whole commands, start-up included, against a Node that does nothing.
import { spawnSync } from 'node:child_process';

/** Nothing is inherited: extra root certificates alone triple Node's start, which would flatter every ratio. */
const env = { PATH: process.env.PATH };
const canPin = spawnSync('taskset', ['-c', '0', 'true']).status === 0;

export interface Timed {
  readonly milliseconds: number;
  readonly status: number | null;
  readonly stdout: string;
}

/** Runs Node. It keeps to one `core` if that is given and the system has taskset. */
export function timeNode(args: readonly string[], core?: string, timeout?: number): Timed {
  const [program = '', ...rest] = [...(canPin && core ? ['taskset', '-c', core] : []), process.execPath, ...args];
  const began = performance.now();
  const { status, stdout } = spawnSync(program, rest, { env, encoding: 'utf8', timeout, killSignal: 'SIGKILL' });
  return { milliseconds: performance.now() - began, status, stdout };
}

export const timeEmptyNode = (core: string): number => timeNode(['-e', '0'], core).milliseconds;
