// Covers one set of bounds: over all orders with the processes decoupled where that is possible, else world by world.
import type { Census, Pacing, Start } from './census.ts';
import { Coupled, inOrderOfCost } from './decoupled/coupled.ts';
import { DecoupledSearch } from './decoupled/search.ts';
import type { Bounds } from './moves.ts';
import { Visit } from './visit.ts';

export interface CoverOptions extends Pacing {
  onVisit?(bounds: Bounds): void;
}

export interface Coverage {
  /** It saw every state. */
  readonly isWhole: boolean;
  /** The kinds of fault that were covered one by one. */
  readonly kinds: readonly string[];
}

export async function cover(start: Start, bounds: Bounds, census: Census, options: CoverOptions): Promise<Coverage> {
  const decoupled = async (these: Bounds): Promise<boolean | undefined> => {
    options.onVisit?.(these);
    try {
      return await new DecoupledSearch(start, await start(), these, census, options).run();
    } catch (thrown) {
      if (thrown instanceof Coupled) return undefined;
      throw thrown;
    }
  };
  const whole = (these: Bounds): Promise<boolean> => {
    options.onVisit?.(these);
    return new Visit(start, these, census, options).run();
  };
  const kinds: string[] = [];
  if (bounds.delays < Infinity) return { isWhole: await whole(bounds), kinds };
  if (bounds.faults !== 1) return { isWhole: (await decoupled(bounds)) ?? (await whole(bounds)), kinds };

  // No run has two kinds of fault, so each gets a search of its own, whose memory is freed before the next.
  const left: string[] = [];
  for (const kind of inOrderOfCost((await start()).world.config.faults)) {
    const isWhole = await decoupled({ ...bounds, kinds: [kind] });
    if (isWhole === false || census.undecided > 0) return { isWhole: false, kinds };
    (isWhole ? kinds : left).push(kind);
  }
  return { isWhole: (kinds.length > 0 && left.length === 0) || (await whole({ ...bounds, kinds: left })), kinds };
}
