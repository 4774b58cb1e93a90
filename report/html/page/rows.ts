// Which rows the timeline has, and where. A run of steps is one block, so nothing here grows with their number.
import type { Fold, Outline } from './data.ts';

export type Row = Readonly<
  { index: number; top: number; height: number } & (
    | { type: 'step'; step: number; routine?: boolean }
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

function rowOf({ first }: Block, offset: number): Row {
  if (first.type !== 'step') return first;
  return { ...first, index: first.index + offset, step: first.step + offset, top: first.top + offset * first.height };
}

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
      if (open.has(fold)) this.add({ type: 'step', step: fold.from, routine: true }, fold.to - fold.from + 1);
      next = fold.to + 1;
    }
    stepsBefore(last + 1);
    if (lap ?? ending) this.add({ type: 'end' });
  }

  at(index: number): Row | undefined {
    const block = this.blocks.find(({ first, rows }) => index >= first.index && index < first.index + rows);
    return block && rowOf(block, index - block.first.index);
  }

  /** The rows that reach into a range of pixels. */
  between(top: number, bottom: number): Row[] {
    const found: Row[] = [];
    for (const block of this.blocks) {
      const { first, rows } = block;
      const end = Math.min(rows, (bottom - first.top) / first.height);
      for (let offset = Math.max(0, Math.floor((top - first.top) / first.height)); offset < end; offset++)
        found.push(rowOf(block, offset));
    }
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
