// All that a command knows of its process, so that tests can stand in for it.
import { isExpected } from '../check/errors.ts';
import { InputError } from '../manifests/input-error.ts';
import { printable, Terminal, type TerminalTraits } from '../report/terminal.ts';

export { reasonOf } from '../check/errors.ts';

export const Exit = { ok: 0, violation: 1, badInput: 2, undecided: 3 } as const;
export type Exit = (typeof Exit)[keyof typeof Exit];

export interface Output extends TerminalTraits {
  write(text: string): void;
  /** Waits until all is written, and gives the error that kept some of it from its reader. */
  failure?(): Promise<Error | undefined>;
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

export function reportError(error: unknown, io: Io): Exit {
  const expected = isExpected(error);
  const message = error instanceof Error ? error.message : String(error);
  const detail =
    io.debug && error instanceof Error
      ? error.stack
      : 'This is a bug in kubeweave, and says nothing about your input. KUBEWEAVE_DEBUG=1 shows where it happened.';
  const text = (expected ? message : `${message}\n${detail}`).split('\n').map(printable).join('\n');
  print(io.stderr, ({ style }) => [`${style.red(expected ? 'error:' : 'internal error:')} ${text}`]);
  return error instanceof InputError ? Exit.badInput : Exit.undecided;
}
