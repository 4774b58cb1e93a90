// The small tools that keep the page's data to what changed.
import { deepEqual } from '../../model/objects/equality.ts';

export type OpenTrack<T> = [step: number, value: T][];

/** Records the value at this step. Returns whether it differs from the last. */
export function note<T>(track: OpenTrack<T>, step: number, value: T): boolean {
  const last = track.at(-1);
  if (last && deepEqual(last[1], value)) return false;
  track.push([step, value]);
  return true;
}

/** Holds each distinct value once. */
export class Pool<T> {
  readonly values: T[] = [];
  private readonly indexes = new Map<string, number>();

  indexOf(value: T): number {
    const key = JSON.stringify(value);
    if (!this.indexes.has(key)) this.indexes.set(key, this.values.push(value) - 1);
    return this.indexes.get(key) ?? 0;
  }
}

/** The first `most` distinct items. It reads no further, so a long source costs nothing. */
export function firstOf<T>(most: number, ...sources: Iterable<T>[]): T[] {
  const found = new Set<T>();
  for (const source of sources) for (const item of source) if (found.add(item).size >= most) return [...found];
  return [...found];
}
