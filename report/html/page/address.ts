// The page's address says where the reader is, so that a reload, a link and Back all lead there.

export interface Spot {
  /** On a check's page: which finding, from 1. Absent for the overview. */
  readonly finding?: number;
  /** Absent in a link to the failing step. */
  readonly step?: number;
}

/** A `jump` gets an entry in the history. A row of `step`s shares one. A `sweep` is steps that come too fast to write. */
export type Move = 'jump' | 'step' | 'sweep';

/** Browsers refuse more than about three changes of address a second. */
const SWEEP_PAUSE_MS = 350;

let isStepping = false;
let pending: Readonly<{ timer: number; write(): void }> | undefined;

function currentSpot(): Spot {
  const parts = new URLSearchParams(location.hash.slice(1));
  const numberOf = (name: string): number | undefined => {
    const text = parts.get(name) ?? '';
    return /^\d+$/.test(text) ? Number(text) : undefined;
  };
  return { finding: numberOf('finding'), step: numberOf('step') };
}

export function linkTo({ finding, step }: Spot): string {
  const parts = Object.entries({ finding, step }).filter(([, value]) => value !== undefined);
  return new URL(`#${parts.map((part) => part.join('=')).join('&')}`, location.href).href;
}

function dropPending(): void {
  clearTimeout(pending?.timer);
  pending = undefined;
}

export function noteMove(spot: Spot, move: Move): void {
  const write = (): void => {
    dropPending();
    const link = linkTo(spot);
    if (link === location.href) return;
    history[isStepping && move !== 'jump' ? 'replaceState' : 'pushState'](null, '', link);
    isStepping = move !== 'jump';
  };
  if (move === 'jump') pending?.write();
  dropPending();
  if (move === 'sweep') pending = { timer: setTimeout(write, SWEEP_PAUSE_MS), write };
  else write();
}

/** Puts the last step of a quick series of moves into the address, without waiting for the pause. */
export function endSweep(): void {
  pending?.write();
}

/** Calls `show` now, and whenever the reader goes back, forth or to a link. */
export function followAddress(show: (spot: Spot) => void): void {
  addEventListener('hashchange', () => {
    dropPending();
    isStepping = false;
    show(currentSpot());
  });
  show(currentSpot());
}
