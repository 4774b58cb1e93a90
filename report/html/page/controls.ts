// The keys, buttons and slider of one trace.
import { endSweep, linkTo, type Move, noteMove } from './address.ts';
import type { PageData } from './data.ts';
import { byId, element, fill, placed } from './dom.ts';
import { Position } from './position.ts';

const PAGE_ROWS = 10;
const SCROLL_PIXELS = 120;
const COPIED_MS = 1500;

type Control = readonly [move: Move | undefined, act: () => void];

function drawMarks({ last, lap, steps, failingStep }: PageData): void {
  const mark = (className: string, from: number, to = from): HTMLElement =>
    placed(element('i', className), { from: from / (last || 1), span: (to - from) / (last || 1) });
  fill(
    byId('marks'),
    lap && mark('failing', lap.from, lap.to),
    ...steps.flatMap(({ disturbs }, number) => (disturbs ? mark('disturbs', number) : [])),
    failingStep !== undefined && mark('failing', failingStep),
  );
}

/** A frame, or a page served without TLS, may have no clipboard. The link is then shown, to be copied by hand. */
async function copy(link: string): Promise<void> {
  const button = byId('copy');
  try {
    await navigator.clipboard.writeText(link);
  } catch {
    return void prompt('The link to this step:', link);
  }
  button.textContent = 'Copied';
  setTimeout(() => (button.textContent = 'Copy link'), COPIED_MS);
}

function reveal(id: string): void {
  byId(id).scrollIntoView({ block: 'nearest' });
}

function showWholeDiff(): void {
  const button = document.getElementById('whole-diff');
  if (button?.hidden === false) button.click();
  reveal('diff');
}

function keysOf(position: Position): Readonly<Record<string, Control>> {
  const rows = (by: number, move: Move = 'step'): Control => [move, () => position.moveRows(by)];
  const scroll = (by: number): Control => [undefined, () => byId('inspector').scrollBy(0, by * SCROLL_PIXELS)];
  return {
    ArrowLeft: ['step', () => position.goTo(position.step - 1)],
    ArrowRight: ['step', () => position.goTo(position.step + 1)],
    ArrowUp: rows(-1),
    ArrowDown: rows(1),
    k: rows(-1),
    j: rows(1),
    PageUp: rows(-PAGE_ROWS),
    PageDown: rows(PAGE_ROWS),
    Home: rows(-Infinity, 'jump'),
    End: rows(Infinity, 'jump'),
    Enter: ['step', () => position.toggleHere()],
    ' ': ['step', () => position.toggleHere()],
    a: [undefined, () => position.toggleAll()],
    f: ['jump', () => position.goToFailure()],
    'Shift ArrowUp': scroll(-1),
    'Shift ArrowDown': scroll(1),
    c: [undefined, showWholeDiff],
    w: [undefined, () => reveal('seen')],
    n: [undefined, () => reveal('counts')],
  };
}

/** Whether the focused element has a use of its own for the key. The slider has none: its up and down would turn round. */
function keepsKey({ key, target }: KeyboardEvent): boolean {
  if (target instanceof HTMLButtonElement || target instanceof HTMLAnchorElement) return key === 'Enter' || key === ' ';
  return target instanceof HTMLSelectElement || (target instanceof HTMLInputElement && target.type !== 'range');
}

/** Wires up the trace that the document now holds. `signal` ends its hold on the keyboard. */
export function mountTrace(finding: number | undefined, signal: AbortSignal): Position {
  const data = JSON.parse(byId(finding === undefined ? 'data' : `data-${finding}`).textContent) as PageData;
  const slider = byId('slider') as HTMLInputElement;
  const position: Position = new Position(data, () => noteMove({ finding, step: position.step }, 'jump'));
  const use = ([move, act]: Control, isHeld = false): void => {
    act();
    if (move) noteMove({ finding, step: position.step }, isHeld ? 'sweep' : move);
  };
  const keys: Readonly<Record<string, Control>> = {
    ...keysOf(position),
    l: [undefined, () => void copy(linkTo({ finding, step: position.step }))],
  };
  const focusSteps = (): void => byId('canvas').focus({ preventScroll: true });

  for (const [id, key] of Object.entries({
    back: 'ArrowLeft',
    forth: 'ArrowRight',
    failure: 'f',
    unfold: 'a',
    copy: 'l',
  }))
    byId(id).addEventListener('click', () => keys[key] && use(keys[key]));
  slider.max = String(data.last);
  slider.addEventListener('input', () => use(['sweep', () => position.lookAt(slider.valueAsNumber)]));
  slider.addEventListener('change', () => noteMove({ finding, step: position.step }, 'jump'));

  // What was used with a pointer gives the keys back to the steps. Whoever came by Tab keeps their place.
  let isPointing = false;
  const onKey = (event: KeyboardEvent): void => {
    isPointing = false;
    if (event.key === 'Escape') return focusSteps();
    const control = keys[event.shiftKey ? `Shift ${event.key}` : event.key];
    if (!control || keepsKey(event) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    use(control, event.repeat);
  };
  const onUsed = ({ type, target }: Event): void => {
    const isDone = type === 'change' ? target === byId('resource') : (target as Element).closest('button, #slider');
    if (isPointing && isDone) focusSteps();
  };
  addEventListener('pointerdown', () => (isPointing = true), { signal });
  addEventListener('keydown', onKey, { signal });
  addEventListener('keyup', endSweep, { signal });
  for (const type of ['click', 'change']) addEventListener(type, onUsed, { signal });

  drawMarks(data);
  const { failingStep, lap, folds } = data;
  byId('failure').textContent = failingStep !== undefined ? 'To the failure' : lap ? 'To the loop' : 'To the end';
  byId('unfold').hidden = folds.length === 0;
  focusSteps();
  return position;
}
