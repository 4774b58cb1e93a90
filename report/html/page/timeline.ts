// The sequence diagram: a lane for each component, and only the rows that can be seen.
import type { PageData, StepData } from './data.ts';
import { byId, type Child, classes, element, fill, placed, titled } from './dom.ts';
import type { Row, Rows } from './rows.ts';

/** Pixels that are drawn beyond each edge, and kept in view around the chosen row. */
const MARGIN = 80;

export class Timeline {
  private readonly data: PageData;
  private readonly scroller = byId('timeline');
  private readonly heads = byId('lanes');
  private readonly canvas = byId('canvas');
  private readonly layer = element('div', '');
  private shown: Readonly<{ rows: Rows; chosen: Row }> | undefined;

  constructor(data: PageData, onClick: (row: Row) => void) {
    this.data = data;
    const { lanes, serverLane } = data;
    const lane = (index: number, name: string, ...children: Child[]): HTMLElement =>
      placed(element('div', classes({ [name]: true, server: index === serverLane }), ...children), { lane: index });
    placed(this.scroller, { lanes: lanes.length });
    fill(this.heads, ...lanes.map((name, index) => titled(lane(index, 'lane', element('span', '', name)), name)));
    fill(this.canvas, ...lanes.map((_, index) => lane(index, 'lifeline')), this.layer);
    this.scroller.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.scroller);
    this.canvas.addEventListener('click', ({ clientY }) => {
      const top = clientY - this.canvas.getBoundingClientRect().top;
      const [row] = this.shown?.rows.between(top, top + 1) ?? [];
      if (row) onClick(row);
    });
  }

  show(rows: Rows, chosen: Row): void {
    const { scroller, canvas, heads } = this;
    this.shown = { rows, chosen };
    placed(canvas, { height: rows.height });
    const lowest = chosen.top + chosen.height + MARGIN + heads.offsetHeight - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), chosen.top - MARGIN / 2);
    canvas.setAttribute('aria-activedescendant', `row-${chosen.index}`);
    this.draw();
  }

  private draw(): void {
    if (!this.shown) return;
    const { rows, chosen } = this.shown;
    const { scrollTop, clientHeight } = this.scroller;
    const drawn = rows.between(scrollTop - MARGIN, scrollTop + clientHeight + MARGIN).map((row) => {
      const made = placed(this.contents(row), { top: row.top, height: row.height });
      made.id = `row-${row.index}`;
      made.classList.add('row', row.type);
      Object.assign(made, { role: 'option', ariaSelected: row.index === chosen.index });
      return Object.assign(made, { ariaSetSize: rows.count, ariaPosInSet: row.index + 1 });
    });
    fill(this.layer, ...drawn);
  }

  private contents(row: Row): HTMLElement {
    const { steps, lap, ending, failingStep } = this.data;
    const looping = (step: number): boolean => lap !== undefined && step >= lap.from;
    const line = (className: string, text: string): HTMLElement =>
      element('div', className, titled(element('span', 'text', text), text));
    if (row.type === 'fold')
      return line(classes({ looping: looping(row.fold.from) }), `${row.open ? '▾' : '▸'} ${row.fold.summary}`);
    if (row.type === 'lap') return line('looping', `Steps ${lap?.from}–${lap?.to} repeat without end`);
    if (row.type !== 'step') return lap ? line('looping', `↻ and again from step ${lap.from}`) : line('', ending ?? '');

    const step = steps[row.step];
    if (!step || row.step === 0) return line('start', step?.text ?? '');
    const { actor, text, disturbs } = step;
    const failing = row.step === failingStep;
    return element(
      'div',
      classes({ failing, disturbs, routine: row.routine, looping: looping(row.step) }),
      element('span', 'number', `${failing ? '✗ ' : disturbs ? '⚡︎' : ''}${row.step}`),
      ...this.arrow(step),
      element('span', 'text', element('b', '', actor), ` ${text}`),
    );
  }

  private arrow({ lane, arrow, failed }: StepData): HTMLElement[] {
    const { serverLane } = this.data;
    const dot = placed(element('i', classes({ dot: true, [arrow ?? 'inner']: true, failed })), { lane });
    if (!arrow || lane === serverLane) return [dot];
    const rightward = lane < serverLane === (arrow === 'request');
    const shaft = element('i', classes({ arrow: true, [arrow]: true, rightward, failed }));
    return [placed(shaft, { lane: Math.min(lane, serverLane), span: Math.abs(lane - serverLane) }), dot];
  }
}
