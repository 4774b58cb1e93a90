// A whole exhaustive search: narrow bounds first, so that a failure needs little bad luck, and a search that is cut
// short has still covered something.
import { listObjects } from '../../model/apiserver/store.ts';
import { endRun } from '../../run/ending.ts';
import type { Census, Start } from './census.ts';
import { cover, type CoverOptions } from './cover.ts';
import type { Bounds } from './moves.ts';

/** What is left out gets its default. */
export type Wanted = Pick<Bounds, 'faults'> &
  Partial<Bounds> & {
    /** `faults` is only the most: one is covered, and more while they are cheap. */
    readonly isFaultsDefault?: boolean;
  };

export interface Widening {
  /** What had to be covered. */
  readonly bounds: Bounds;
  readonly complete: boolean;
  /** The most delays that were covered completely, with at most 0, 1... faults. */
  readonly covered: readonly number[];
  /** Where one fault was not covered in every order: the kinds for which it was. */
  readonly coveredKinds?: readonly string[];
}

const DEFAULT_DELAYS = 1;
/** Enough for a lost node to be noticed, tainted and emptied. */
export const DEFAULT_JUMPS = 6;
/** Unless the user set a bound, a first delay beside faults is tried below this many steps. It makes 100 times more. */
const FIRST_DELAY_BELOW = 25_000;
/** And a further delay below this many. */
const WIDEN_BELOW = 1500;
/** And a further fault, if the last took fewer than this many with no delay. */
const NEXT_FAULT_BELOW = 5000;
/** When this many delays still make few states, all orders are tried. */
const LAST_COUNTED = 3;
/** A loop may make any number. */
const CALM_STEPS = 2000;

/** Room to replace everything that an undisturbed run makes, and two objects more. */
export async function defaultCreates(start: Start): Promise<number> {
  const run = await start();
  const before = run.world.store.created;
  const booted = listObjects(run.world.store, 'Pod').length;
  await endRun(run, { stop: ({ history }) => history.length > CALM_STEPS });
  return 2 * (run.world.store.created - before) + booted + 2;
}

function nextDelays({ faults, delays }: Bounds, wanted: number | undefined, steps: number): number | undefined {
  if (wanted === undefined && faults > 0 && steps >= FIRST_DELAY_BELOW) return undefined;
  if (wanted === Infinity && delays >= DEFAULT_DELAYS) return delays === Infinity ? undefined : Infinity;
  if (wanted !== undefined && delays >= LAST_COUNTED) return delays < wanted ? wanted : undefined;
  if (delays < (wanted ?? DEFAULT_DELAYS)) return delays + 1;
  if (wanted !== undefined || delays === Infinity || steps >= WIDEN_BELOW) return undefined;
  return delays < LAST_COUNTED ? delays + 1 : Infinity;
}

/** Ends at the first failure that is not accepted. */
export async function widen(start: Start, wanted: Wanted, census: Census, options: CoverOptions): Promise<Widening> {
  const { faults: most, delays: asked, jumps = DEFAULT_JUMPS, creates = await defaultCreates(start) } = wanted;
  const bounds = { faults: most, delays: asked ?? DEFAULT_DELAYS, jumps, creates };
  const stop = (): boolean => census.failed || options.stop();
  const covered: number[] = [];
  for (let faults = 0, isCheap = true; faults <= most; faults++) {
    if (wanted.isFaultsDefault && faults > 1 && !isCheap) break;
    for (let delays: number | undefined = 0; delays !== undefined;) {
      const before = census.steps;
      const these = { ...bounds, faults, delays };
      const { isWhole, kinds } = await cover(start, these, census, { ...options, stop });
      if (!isWhole || census.failed || census.undecided > 0) {
        // A failure's shortest trace is still sought among all the faults allowed.
        const aim = wanted.isFaultsDefault && !census.failed ? Math.min(most, Math.max(faults, 1)) : most;
        return { bounds: { ...bounds, faults: aim }, complete: false, covered, coveredKinds: kinds };
      }
      covered[faults] = delays;
      if (delays === 0) isCheap = census.steps - before < NEXT_FAULT_BELOW;
      delays = nextDelays(these, asked, census.steps - before);
    }
  }
  return { bounds: { ...bounds, faults: covered.length - 1, delays: Math.min(...covered) }, complete: true, covered };
}
