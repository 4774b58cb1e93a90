// Node aborts the whole process if a thread is ended while it parses HTTP, as one that serves a user's controller often does.
// So such threads are first brought to a halt between two turns of their event loop.
import { clearInterval, setInterval } from 'node:timers';
import { setTimeout as sleep } from 'node:timers/promises';

const IS_ASKED = 0;
const AT_WORK = 1;
const LOOK_EVERY_MS = 5;
/** A controller that never yields must not keep the check from ending. */
const PATIENCE_MS = 5000;

export const createHalt = (): Int32Array => new Int32Array(new SharedArrayBuffer(8));

/** In the main thread. Settles once no thread is at work. */
export async function haltThreads(halt: Int32Array): Promise<void> {
  Atomics.store(halt, IS_ASKED, 1);
  const deadline = performance.now() + PATIENCE_MS;
  while (Atomics.load(halt, AT_WORK) > 0 && performance.now() < deadline) await sleep(LOOK_EVERY_MS);
}

/** In a worker. It never settles if the halt is asked for meanwhile. */
export async function untilHalted<T>(halt: Int32Array, work: () => Promise<T>): Promise<T> {
  const look = (): void => {
    if (Atomics.load(halt, IS_ASKED) === 0) return;
    Atomics.sub(halt, AT_WORK, 1);
    Atomics.wait(halt, IS_ASKED, 1);
  };
  Atomics.add(halt, AT_WORK, 1);
  look();
  const timer = setInterval(look, LOOK_EVERY_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    Atomics.sub(halt, AT_WORK, 1);
  }
}
