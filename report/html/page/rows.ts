// Which rows the timeline has, and where. A run of steps is one block, so nothing here grows with their number.
import type { Fold, Outline } from './data.ts';

export type Row = Readonly<
  { index: number; top: number; height: number } & (
    | { type: 'step'; step: number }
    /** An open fold keeps its row, above its steps. */
    | { type: 'fold'; fold: Fold; open: boolean }
    | { type: 'lap' | 'end' }
  )
>;

const HEIGHTS = { step: 40, fold: 20, lap: 26, end: 30 };

interface Block {
  readonly first: Row;
  readonly rows: number;
}

type Unplaced<T> = T extends unknown ? Omit<T, 'index' | 'top' | 'height'> : never;

export class Rows {
  count = 0;
  height = 0;
  private readonly blocks: Block[] = [];

  constructor({ last, folds, lap, ending }: Outline, open: ReadonlySet<Fold>) {
    let next = 0;
    const stepsBefore = (end: number): void => {
      if (lap && next < lap.from && lap.from <= end) {
        this.add({ type: 'step', step: next }, lap.from - next);
        next = lap.from;
      }
      if (next === lap?.from && !this.blocks.some(({ first }) => first.type === 'lap')) this.add({ type: 'lap' });
      this.add({ type: 'step', step: next }, end - next);
      next = end;
    };
    for (const fold of folds) {
      stepsBefore(fold.from);
      this.add({ type: 'fold', fold, open: open.has(fold) });
      if (!open.has(fold)) next = fold.to + 1;
    }
    stepsBefore(last + 1);
    if (lap ?? ending) this.add({ type: 'end' });
  }

  at(index: number): Row | undefined {
    const { first } = this.blocks.find(({ first, rows }) => index >= first.index && index < first.index + rows) ?? {};
    if (first?.type !== 'step') return first;
    const offset = index - first.index;
    return { ...first, index, step: first.step + offset, top: first.top + offset * first.height };
  }

  /** The rows that reach into a range of pixels. */
  between(top: number, bottom: number): Row[] {
    const { first } = this.blocks.findLast((block) => block.first.top <= Math.max(0, top)) ?? {};
    const start = first ? first.index + Math.floor(Math.max(0, top - first.top) / first.height) : 0;
    const found: Row[] = [];
    for (let row = this.at(start); row && row.top < bottom; row = this.at(row.index + 1)) found.push(row);
    return found;
  }

  /** The step's own row, or that of the fold that hides it. */
  ofStep(step: number): Row | undefined {
    for (const { first, rows } of this.blocks) {
      if (first.type === 'step' && step < first.step + rows) return this.at(first.index + step - first.step);
      if (first.type === 'fold' && !first.open && step <= first.fold.to) return first;
    }
    return undefined;
  }

  ofFold(fold: Fold): Row | undefined {
    return this.blocks.find(({ first }) => first.type === 'fold' && first.fold === fold)?.first;
  }

  private add(row: Unplaced<Row>, rows = 1): void {
    if (rows <= 0) return;
    const height = HEIGHTS[row.type];
    this.blocks.push({ first: { ...row, index: this.count, top: this.height, height }, rows });
    this.count += rows;
    this.height += rows * height;
  }
}
