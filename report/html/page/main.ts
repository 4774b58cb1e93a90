// Where the reader is in the trace, and the keys and buttons that move them.
import type { Fold, PageData } from './data.ts';
import { byId, element, fill, placed } from './dom.ts';
import { Inspector } from './inspector.ts';
import { type Row, Rows } from './rows.ts';
import { Timeline } from './timeline.ts';

const PAGE_ROWS = 10;

const data = JSON.parse(byId('data').textContent) as PageData;
const { last, folds, lap, failingStep } = data;
const slider = byId('slider') as HTMLInputElement;
const inspector = new Inspector(data);
const timeline = new Timeline(data, (row) => (row.type === 'fold' ? toggle(row.fold) : choose(row)));
const open = new Set<Fold>();
let rows = new Rows(data, open);
let chosen: Row | undefined;
let step = 0;

/** The step after which a row shows the cluster. */
function stepOf(row: Row): number {
  if (row.type === 'step') return row.step;
  if (row.type === 'fold') return row.open ? row.fold.from - 1 : row.fold.to;
  return row.type === 'lap' ? (lap?.from ?? 1) - 1 : last;
}

function wordsOf(row: Row): string | undefined {
  if (row.type === 'step') return undefined;
  if (row.type === 'fold') return `${row.fold.summary}. Enter or a click ${row.open ? 'folds' : 'unfolds'} them.`;
  if (!lap) return data.ending;
  return row.type === 'lap' ? 'The loop begins here.' : `The cluster is back where it was before step ${lap.from}.`;
}

/** `within` is one of the steps that the row stands for. */
function choose(row: Row | undefined, within?: number): void {
  if (!row) return;
  chosen = row;
  step = within ?? stepOf(row);
  slider.value = String(step);
  byId('unfold').textContent = open.size < folds.length ? 'Unfold all' : 'Fold routine steps';
  timeline.show(rows, row);
  inspector.show(step, within === undefined ? wordsOf(row) : undefined);
}

/** Unfolds what hides the step. */
function goTo(wanted: number): void {
  const target = Math.min(Math.max(wanted, 0), last);
  const row = rows.ofStep(target);
  if (row?.type === 'fold') rows = new Rows(data, open.add(row.fold));
  choose(rows.ofStep(target));
}

function move(by: number): void {
  choose(rows.at(Math.min(Math.max((chosen?.index ?? 0) + by, 0), rows.count - 1)));
}

/** Stays on the same step, or on the fold that now hides it. */
function refold(): void {
  rows = new Rows(data, open);
  choose(rows.ofStep(step), step);
}

function toggle(fold: Fold | undefined): void {
  if (!fold) return;
  if (!open.delete(fold)) open.add(fold);
  rows = new Rows(data, open);
  choose(rows.ofFold(fold));
}

function toggleAll(): void {
  if (open.size < folds.length) for (const fold of folds) open.add(fold);
  else open.clear();
  refold();
}

function toggleHere(): void {
  toggle(chosen?.type === 'fold' ? chosen.fold : folds.find(({ from, to }) => from <= step && step <= to));
}

/** The failing step, the lap's last turn of events, or the cluster at rest. */
function goToFailure(): void {
  if (failingStep !== undefined) return goTo(failingStep);
  const tail = folds.at(-1);
  if (lap && tail?.to === last && tail.from > lap.from) return goTo(tail.from - 1);
  if (lap) return goTo(last);
  choose(rows.at(rows.count - 1));
}

function followLink(): void {
  const linked = /^#step=(\d+)$/.exec(location.hash)?.[1];
  if (linked === undefined) goToFailure();
  else goTo(Number(linked));
}

function toggleTheme(): void {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = dark ? 'light' : 'dark';
}

const BUTTONS: Readonly<Record<string, () => void>> = {
  back: () => goTo(step - 1),
  forth: () => goTo(step + 1),
  failure: goToFailure,
  unfold: toggleAll,
  theme: toggleTheme,
};

const KEYS: Readonly<Record<string, () => void>> = {
  ArrowLeft: () => goTo(step - 1),
  ArrowRight: () => goTo(step + 1),
  ArrowUp: () => move(-1),
  ArrowDown: () => move(1),
  k: () => move(-1),
  j: () => move(1),
  PageUp: () => move(-PAGE_ROWS),
  PageDown: () => move(PAGE_ROWS),
  Home: () => move(-Infinity),
  End: () => move(Infinity),
  Enter: toggleHere,
  ' ': toggleHere,
  a: toggleAll,
  f: goToFailure,
};

function onKey(event: KeyboardEvent): void {
  const { key, target, altKey, ctrlKey, metaKey } = event;
  const isTyping = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  const isPressing = target instanceof HTMLButtonElement && (key === 'Enter' || key === ' ');
  const act = KEYS[key];
  if (!act || isTyping || isPressing || altKey || ctrlKey || metaKey) return;
  event.preventDefault();
  act();
}

function mark(className: string, from: number, to = from): HTMLElement {
  return placed(element('i', className), { from: from / (last || 1), span: (to - from) / (last || 1) });
}

slider.max = String(last);
slider.addEventListener('input', () => choose(rows.ofStep(slider.valueAsNumber), slider.valueAsNumber));
fill(
  byId('marks'),
  lap && mark('failing', lap.from, lap.to),
  ...data.steps.flatMap(({ disturbs }, number) => (disturbs ? mark('disturbs', number) : [])),
  failingStep !== undefined && mark('failing', failingStep),
);
byId('failure').textContent = failingStep !== undefined ? 'To the failure' : lap ? 'To the loop' : 'To the end';
byId('unfold').hidden = folds.length === 0;
for (const [id, act] of Object.entries(BUTTONS)) byId(id).addEventListener('click', act);
addEventListener('keydown', onKey);
addEventListener('hashchange', followLink);
followLink();
byId('canvas').focus({ preventScroll: true });
