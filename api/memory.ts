// V8 aborts the process when the heap is full, and the findings would go with it. A check stops a little earlier.
const HEAP_SHARE = 0.9;
/** The limit counts the young generation, which nothing that lasts can use. */
const YOUNG_BYTES = 48 * 2 ** 20;

export class OutOfMemory extends Error {
  override readonly name = 'OutOfMemory';
}

export async function requireMemory(): Promise<void> {
  const { used_heap_size: used, heap_size_limit: limit } = (await import('node:v8')).getHeapStatistics();
  const room = limit - YOUNG_BYTES;
  if (used < HEAP_SHARE * room) return;
  throw new OutOfMemory(
    `out of memory: the heap's ${Math.round(room / 2 ** 20)} MiB are nearly full. ` +
      'Give it more with NODE_OPTIONS=--max-old-space-size=MIB, or check a smaller input',
  );
}
