// The hooks by which a check at work speaks to the user.
import type { CheckHooks } from '../check/check.ts';
import { printable } from '../report/terminal.ts';
import { type Io, warn } from './io.ts';
import { ProgressLine } from './progress.ts';

export interface Watch extends Required<Pick<CheckHooks, 'onProgress' | 'onWarning'>> {
  /** Writes a line to standard error. */
  say(line: string): void;
  /** Takes the progress off the screen. */
  clear(): void;
}

export function watchCheck(io: Io): Watch {
  const progress = new ProgressLine(io.stderr);
  return {
    onProgress: (update) => progress.update(update),
    onWarning(message) {
      progress.clear();
      warn(io, message);
    },
    say(line) {
      progress.clear();
      io.stderr.write(`${printable(line)}\n`);
    },
    clear: () => progress.clear(),
  };
}
