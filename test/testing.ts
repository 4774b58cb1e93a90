// Runs the built binary as a process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

const BINARY = fileURLToPath(new URL('../bin/kubeweave.js', import.meta.url));

/** `shell` is a line that ends by running "$@". */
export function start(argv: string[], { env = {}, cwd, node = [], shell }: any = {}) {
  const [command, ...args] = [...(shell ? ['sh', '-c', shell, 'sh'] : []), process.execPath, ...node, BINARY, ...argv];
  const child = spawn(command, args, { cwd, env: { PATH: process.env.PATH, ...env } });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const done = once(child, 'close').then(([status]) => ({ status, ...output }));
  const says = (text: string) =>
    new Promise<void>((resolve, reject) => {
      child.stderr.on('data', () => output.stderr.includes(text) && resolve());
      void done.then(() => reject(new Error(`it ended without saying "${text}":\n${output.stderr}`)));
    });
  return { child, done, says };
}

/** Node's flags that run this code first, in every thread. */
export function preload(code: string) {
  return ['--import', `data:text/javascript,${encodeURIComponent(code)}`];
}

/** What a long check does, a short one then does too. */
export const FAST_CLOCK = preload(
  'const now = performance.now.bind(performance); performance.now = () => 1000 * now();',
);

/** A report without its duration. */
export function untimed(report: string) {
  return report.replace(/\d+\.\d s|"elapsedMs": \d+|time="[\d.]+"/g, '');
}
