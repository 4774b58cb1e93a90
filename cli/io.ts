// All that a command knows of its process, so that tests can stand in for it.
import { getSystemErrorMap } from 'node:util';
import { InputError } from '../manifests/input-error.ts';
import { printable, Terminal, type TerminalTraits } from '../report/terminal.ts';

export const Exit = { ok: 0, violation: 1, badInput: 2, undecided: 3 } as const;
export type Exit = (typeof Exit)[keyof typeof Exit];

export interface Output extends TerminalTraits {
  write(text: string): void;
}

export interface Io {
  readonly stdout: Output;
  readonly stderr: Output;
  /** Whether an internal error shows its stack. */
  readonly debug: boolean;
  /** From this call on, the first Ctrl-C aborts the signal instead of ending the process. */
  catchInterrupt(): AbortSignal;
}

export function print(output: Output, render: (terminal: Terminal) => readonly string[]): void {
  const lines = render(new Terminal(output));
  if (lines.length > 0) output.write(`${lines.join('\n')}\n`);
}

export function warn(io: Io, message: string): void {
  print(io.stderr, ({ style }) => [`${style.yellow('warning:')} ${printable(message)}`]);
}

/** `no space left on device`, without Node's code and system call. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? error.message;
}

export function reportError(error: unknown, io: Io): Exit {
  const isInput = error instanceof InputError;
  const message = error instanceof Error ? error.message : String(error);
  const detail =
    io.debug && error instanceof Error
      ? error.stack
      : 'This is a bug in kubeweave, and says nothing about your input. KUBEWEAVE_DEBUG=1 shows where it happened.';
  const text = (isInput ? message : `${message}\n${detail}`).split('\n').map(printable).join('\n');
  print(io.stderr, ({ style }) => [`${style.red(isInput ? 'error:' : 'internal error:')} ${text}`]);
  return isInput ? Exit.badInput : Exit.undecided;
}
