// Progress on standard error. A short check shows none.
import type { Progress } from '../check/check.ts';
import { plural } from '../invariants/wording.ts';
import { describeBounds } from '../report/exhaustive.ts';
import type { Output } from './io.ts';

const ON_TERMINAL = { after: 1000, every: 100 };
const IN_LOG = { after: 10_000, every: 10_000 };
const ERASE_LINE = '\r\x1b[K';

export class ProgressLine {
  private readonly output: Output;
  private readonly now: () => number;
  private readonly every: number;
  private due: number;
  private shown = false;

  constructor(output: Output, now = (): number => performance.now()) {
    const { after, every } = output.columns === undefined ? IN_LOG : ON_TERMINAL;
    this.output = output;
    this.now = now;
    this.every = every;
    this.due = now() + after;
  }

  update({ stage, fraction, runs, steps, failures, exhaustive }: Progress): void {
    if (this.now() < this.due) return;
    this.due = this.now() + this.every;
    const line = exhaustive
      ? `Searching ${describeBounds(exhaustive.faults, exhaustive.delays, exhaustive.kinds)}: ${plural(exhaustive.states, 'state')}`
      : stage === 'shrinking'
        ? `Shrinking failure ${Math.round(fraction * failures) + 1} of ${failures}`
        : `Searching, ${Math.floor(100 * fraction)}%: ${plural(runs, 'run')}, ${plural(steps, 'step')}, ${plural(failures, 'failure')}`;
    const { columns } = this.output;
    this.shown = columns !== undefined;
    // A line that wraps could not be rewritten.
    this.output.write(columns === undefined ? `${line}\n` : ERASE_LINE + line.slice(0, columns - 1));
  }

  clear(): void {
    if (this.shown) this.output.write(ERASE_LINE);
    this.shown = false;
  }
}
