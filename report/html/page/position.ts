// Where the reader is in a trace, and which of its folds are open.
import type { Fold, PageData } from './data.ts';
import { byId } from './dom.ts';
import { Inspector } from './inspector.ts';
import { type Row, Rows } from './rows.ts';
import { Timeline } from './timeline.ts';

export class Position {
  step = 0;
  private readonly data: PageData;
  private readonly slider = byId('slider') as HTMLInputElement;
  private readonly inspector: Inspector;
  private readonly timeline: Timeline;
  private readonly open = new Set<Fold>();
  private rows: Rows;
  private chosen: Row | undefined;

  /** `onClick` hears of a click on a row, once it has taken effect. */
  constructor(data: PageData, onClick: () => void) {
    this.data = data;
    this.rows = new Rows(data, this.open);
    this.inspector = new Inspector(data);
    this.timeline = new Timeline(data, (row) => {
      if (row.type === 'fold') this.toggle(row.fold);
      else this.choose(row);
      onClick();
    });
  }

  /** Unfolds what hides the step. */
  goTo(wanted: number): void {
    const target = Math.min(Math.max(wanted, 0), this.data.last);
    const row = this.rows.ofStep(target);
    if (row?.type === 'fold') this.rows = new Rows(this.data, this.open.add(row.fold));
    this.choose(this.rows.ofStep(target));
  }

  /** Leaves the folds as they are. */
  lookAt(step: number): void {
    this.choose(this.rows.ofStep(step), step);
  }

  moveRows(by: number): void {
    this.choose(this.rows.at(Math.min(Math.max((this.chosen?.index ?? 0) + by, 0), this.rows.count - 1)));
  }

  /** The failing step, the lap's last turn of events, or the cluster at rest. */
  goToFailure(): void {
    const { failingStep, folds, lap, last } = this.data;
    if (failingStep !== undefined) return this.goTo(failingStep);
    const tail = folds.at(-1);
    if (lap && tail?.to === last && tail.from > lap.from) return this.goTo(tail.from - 1);
    if (lap) return this.goTo(last);
    this.moveRows(Infinity);
  }

  /** Stays on the same step, or on the fold that now hides it. */
  toggleAll(): void {
    const { data, open } = this;
    if (open.size < data.folds.length) for (const fold of data.folds) open.add(fold);
    else open.clear();
    this.rows = new Rows(data, open);
    this.lookAt(this.step);
  }

  toggleHere(): void {
    const { chosen, step, data } = this;
    this.toggle(chosen?.type === 'fold' ? chosen.fold : data.folds.find(({ from, to }) => from <= step && step <= to));
  }

  private toggle(fold: Fold | undefined): void {
    if (!fold) return;
    if (!this.open.delete(fold)) this.open.add(fold);
    this.rows = new Rows(this.data, this.open);
    this.choose(this.rows.ofFold(fold));
  }

  /** `within` is one of the steps that the row stands for. */
  private choose(row: Row | undefined, within?: number): void {
    if (!row) return;
    this.chosen = row;
    this.step = within ?? this.stepOf(row);
    this.slider.value = String(this.step);
    byId('unfold').textContent = this.open.size < this.data.folds.length ? 'Unfold all' : 'Fold routine steps';
    this.timeline.show(this.rows, row);
    this.inspector.show(this.step, within === undefined ? this.wordsOf(row) : undefined);
  }

  /** The step after which a row shows the cluster. */
  private stepOf(row: Row): number {
    if (row.type === 'step') return row.step;
    if (row.type === 'fold') return row.open ? row.fold.from - 1 : row.fold.to;
    return row.type === 'lap' ? (this.data.lap?.from ?? 1) - 1 : this.data.last;
  }

  private wordsOf(row: Row): string | undefined {
    const { lap, ending } = this.data;
    if (row.type === 'step') return undefined;
    if (row.type === 'fold') return `${row.fold.summary}. Enter or a click ${row.open ? 'folds' : 'unfolds'} them.`;
    if (!lap) return ending;
    return row.type === 'lap' ? 'The loop begins here.' : `The cluster is back where it was before step ${lap.from}.`;
  }
}
