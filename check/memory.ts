// V8 aborts the process when the heap is full, and the findings would go with it. A check stops a little earlier.
import { getHeapStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const HEAP_SHARE = 0.9;
/** The limit counts the young generation, which nothing that lasts can use. */
const YOUNG_BYTES = 48 * 2 ** 20;

export class OutOfMemory extends Error {
  override readonly name = 'OutOfMemory';
}

/** In bytes. */
export function heapUse(): Readonly<{ used: number; room: number }> {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  return { used, room: limit - YOUNG_BYTES };
}

export function collectGarbage(): void {
  // Only a context that is made after this has `gc`.
  setFlagsFromString('--expose-gc');
  (runInNewContext('gc') as () => void)();
}

export function requireMemory(): void {
  const { used, room } = heapUse();
  if (used < HEAP_SHARE * room) return;
  throw new OutOfMemory(
    `out of memory: the heap's ${Math.round(room / 2 ** 20)} MiB are nearly full. ` +
      'Give it more with NODE_OPTIONS=--max-old-space-size=MIB, or check a smaller input',
  );
}
