// Ends a loop that never yields. No timer of this thread could, so a second thread counts, and steps in through the
// inspector. That reaches only a main thread: a check does the runs of a worker that is stuck over again itself.
import { isMainThread, Worker } from 'node:worker_threads';

/** Counted in looks, not on a clock, so that a machine that slept raises no alarm. */
const SOURCE = `
const { Session } = require('node:inspector');
const { workerData: shared } = require('node:worker_threads');
let last = 0, looks = 0;
setInterval(() => {
  const turn = Atomics.load(shared, 0);
  looks = turn !== 0 && turn === last ? looks + 1 : 0;
  last = turn;
  if (looks !== Atomics.load(shared, 1) || looks === 0) return;
  const session = new Session();
  const urls = new Map();
  session.connectToMainThread();
  session.on('Debugger.scriptParsed', ({ params }) => urls.set(params.scriptId, params.url));
  session.once('Debugger.paused', ({ params }) => {
    const frames = params.callFrames.map(({ functionName, location: at }) =>
      '    at ' + (functionName || '<anonymous>') + ' (' + urls.get(at.scriptId) + ':' + (at.lineNumber + 1) + ':' + (at.columnNumber + 1) + ')');
    const terminateOnResume = Atomics.load(shared, 0) === turn;
    // What Node does after an uncaught error. Without it, it would abort over the async contexts left open.
    const error = JSON.stringify({ kubeweaveStuckAt: frames.join('\\n') });
    if (terminateOnResume) session.post('Runtime.evaluate', { expression: 'process._fatalException(' + error + ')' });
    session.post('Debugger.resume', { terminateOnResume }, () => session.disconnect());
  });
  session.post('Debugger.enable');
  session.post('Debugger.pause');
}, 100);
`;
const LOOK_EVERY_MS = 100;

/** The turn under way, or 0; and how many looks it may last. */
const shared = new Int32Array(new SharedArrayBuffer(8));
let watched = 0;
let stuckAt: string | undefined;
let turns = 0;
let worker: Worker | undefined;

/** Whether an uncaught error is the watchdog's word that it has cut a loop short. */
export function takeVerdict(error: unknown): boolean {
  const stack = (error as { kubeweaveStuckAt?: string } | undefined)?.kubeweaveStuckAt;
  stuckAt ??= stack;
  return stack !== undefined;
}

export function startWatchdog(): void {
  // Someone who debugs may stand at a breakpoint for any time.
  const isDebugged = /--inspect|js-debug/.test(`${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS}`);
  if (worker || !isMainThread || isDebugged) return;
  worker = new Worker(SOURCE, { eval: true, workerData: shared, execArgv: [] });
  // The loop may have been stopped between two contexts, where the patch of `process.emit` lets all pass.
  const emit = process.emit.bind(process) as (...values: unknown[]) => boolean;
  Reflect.set(process, 'emit', (...values: unknown[]) => takeVerdict(values[1]) || emit(...values));
  // A Node that was built without the inspector goes unwatched.
  worker.on('error', () => {});
  worker.unref();
}

/** Returns what ends the watch, which gives the stack of the loop if one was cut short. */
export function watchTurn(patience: number): () => string | undefined {
  turns = (turns % 2 ** 30) + 1;
  Atomics.store(shared, 1, Math.ceil(patience / LOOK_EVERY_MS));
  Atomics.store(shared, 0, turns);
  watched++;
  return () => {
    const stack = stuckAt;
    if (--watched > 0) return stack;
    Atomics.store(shared, 0, 0);
    stuckAt = undefined;
    return stack;
  };
}
