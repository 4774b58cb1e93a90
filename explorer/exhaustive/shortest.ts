// A shortest way to a safety failure that is already known: breadth first over all orders, up to the known length.
import { findingKey } from '../../run/finding.ts';
import type { Recording } from '../sampling/summary.ts';
import { Census, type Start } from './census.ts';
import type { Bounds } from './moves.ts';
import { Visit, type VisitOptions } from './visit.ts';

export interface Shortening {
  readonly best: Recording;
  /** No run within the bounds fails in this way in fewer steps. If `best` has just so many, it is a shortest. */
  readonly atLeast: number;
  readonly states: number;
}

export async function shorten(
  start: Start,
  known: Recording,
  bounds: Omit<Bounds, 'delays'>,
  options: Pick<VisitOptions, 'pause' | 'without'> & { stop(census: Census): boolean },
): Promise<Shortening> {
  const shorter = { key: findingKey(known.finding), than: known.finding.length };
  const census = new Census();
  const stop = (): boolean => census.failures.size > 0 || options.stop(census);
  const visit = new Visit(start, { ...bounds, delays: Infinity }, census, { ...options, stop, shorter });
  const isWhole = await visit.run();
  const found = census.failures.get(shorter.key);
  const best = found ?? known;
  return { best, atLeast: found || isWhole ? best.finding.length : visit.depth + 1, states: census.states };
}
