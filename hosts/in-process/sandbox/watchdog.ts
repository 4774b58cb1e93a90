// Ends a loop that never yields. No timer of this thread could, so a second thread counts, and steps in through the
// inspector.
import { threadId, Worker } from 'node:worker_threads';
import type { Guest } from './guest.ts';

/** Counted in looks, not on a clock, so that a machine that slept raises no alarm. */
const SOURCE = `
const { Session } = require('node:inspector');
const { shared, thread } = require('node:worker_threads').workerData;

// A session reaches only the main thread, which passes messages on to any other.
function attach(session, onMessage) {
  if (thread === 0) {
    session.on('inspectorNotification', (message) => onMessage(message, post));
    const post = (method, params) => session.post(method, params, () => onMessage({ answers: method }, post));
    return onMessage({}, post);
  }
  session.on('NodeWorker.attachedToWorker', ({ params: { sessionId, workerInfo } }) => {
    if (!new RegExp('orker ' + thread + '\\\\b').test(workerInfo.title)) return;
    const sent = [];
    const post = (method, params) => {
      const message = JSON.stringify({ id: sent.push(method), method, params });
      session.post('NodeWorker.sendMessageToWorker', { sessionId, message });
    };
    session.on('NodeWorker.receivedMessageFromWorker', ({ params }) => {
      const message = JSON.parse(params.message);
      onMessage({ ...message, answers: sent[message.id - 1] }, post);
    });
    onMessage({}, post);
  });
  session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
}

function interrupt(turn) {
  const session = new Session();
  const urls = new Map();
  let steps = 0, again;
  session.connectToMainThread();
  attach(session, ({ method, params, answers }, post) => {
    if (!method && !answers) post('Debugger.enable');
    if (answers === 'Debugger.enable') post('Debugger.pause');
    if (answers === 'Debugger.resume') session.disconnect();
    if (method === 'Debugger.scriptParsed') urls.set(params.scriptId, params.url);
    if (method !== 'Debugger.paused') return;
    // To end one of Node's promise hooks aborts the process. So step out of them, to where the end comes at once.
    const hook = params.callFrames.findIndex(({ functionName, location }) =>
      /^promise.*Hook/.test(functionName) && urls.get(location.scriptId).startsWith('node:'));
    clearInterval(again);
    if ((steps++ === 0 || hook >= 0) && Atomics.load(shared, 0) === turn) {
      // A loop of one statement has no next step.
      if (hook < 0) again = setInterval(() => post('Debugger.pause'), 200);
      // Each function that a step enters costs a walk of the heap.
      const isLeaving = hook < 0 || params.callFrames[0].returnValue;
      return post(hook > 0 ? 'Debugger.stepOut' : isLeaving ? 'Debugger.stepInto' : 'Debugger.stepOver');
    }
    const frames = params.callFrames.map(({ functionName, location: at }) =>
      '    at ' + (functionName || '<anonymous>') + ' (' + urls.get(at.scriptId) + ':' + (at.lineNumber + 1) + ':' + (at.columnNumber + 1) + ')');
    const terminateOnResume = Atomics.load(shared, 0) === turn;
    // Before Node 24, to cut a loop short in a worker thread aborts the process. So there the thread ends.
    if (terminateOnResume && thread !== 0 && parseInt(process.versions.node) < 24) {
      const notice = 'kubeweave: the controller hangs in a loop that never waits, so its thread is ended';
      require('node:fs').writeSync(2, [notice, ...frames.slice(0, 3), ''].join('\\n'));
      post('Runtime.evaluate', { expression: 'process.reallyExit(1)' });
      return post('Debugger.resume');
    }
    // What Node does after an uncaught error. Without it, it would abort over the async contexts left open.
    const error = JSON.stringify({ kubeweaveStuckAt: frames.join('\\n') });
    if (terminateOnResume) post('Runtime.evaluate', { expression: 'process._fatalException(' + error + ')' });
    post('Debugger.resume', { terminateOnResume });
  });
}

let last = 0, looks = 0;
setInterval(() => {
  const turn = Atomics.load(shared, 0);
  looks = turn !== 0 && turn === last ? looks + 1 : 0;
  last = turn;
  if (looks > 0 && looks === Atomics.load(shared, 1)) interrupt(turn);
}, 100);
`;
const LOOK_EVERY_MS = 100;

/** The turn under way, or 0; and how many looks it may last. */
const shared = new Int32Array(new SharedArrayBuffer(8));
let watched = 0;
let stuckAt: string | undefined;
let suspect: Guest | undefined;
let turns = 0;
let worker: Worker | undefined;

/** Whether an uncaught error is the watchdog's word that it has cut a loop short. */
export function takeVerdict(error: unknown): boolean {
  const stack = (error as { kubeweaveStuckAt?: string } | undefined)?.kubeweaveStuckAt;
  stuckAt ??= stack;
  if (stack !== undefined && suspect) suspect.hangs = true;
  return stack !== undefined;
}

export function startWatchdog(): void {
  // Someone who debugs may stand at a breakpoint for any time.
  const isDebugged = /--inspect|js-debug/.test(`${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS}`);
  if (worker || isDebugged) return;
  worker = new Worker(SOURCE, { eval: true, workerData: { shared, thread: threadId }, execArgv: [] });
  // The loop may have been stopped between two contexts, where the patch of `process.emit` lets all pass.
  const emit = process.emit.bind(process) as (...values: unknown[]) => boolean;
  Reflect.set(process, 'emit', (...values: unknown[]) => takeVerdict(values[1]) || emit(...values));
  // A Node that was built without the inspector goes unwatched.
  worker.on('error', () => {});
  worker.unref();
}

/** For work of our own that a guest's turn waits for, such as compiling. It does not count as the guest's time. */
export function unwatched<T>(work: () => T): T {
  if (Atomics.exchange(shared, 0, 0) === 0) return work();
  try {
    return work();
  } finally {
    Atomics.store(shared, 0, (turns = (turns % 2 ** 30) + 1));
  }
}

/** Returns what ends the watch, which gives the stack of the loop if one was cut short. */
export function watchTurn(guest: Guest, patience: number): () => string | undefined {
  suspect = guest;
  turns = (turns % 2 ** 30) + 1;
  Atomics.store(shared, 1, Math.ceil(patience / LOOK_EVERY_MS));
  Atomics.store(shared, 0, turns);
  watched++;
  return () => {
    const stack = stuckAt;
    if (--watched > 0) return stack;
    Atomics.store(shared, 0, 0);
    stuckAt = suspect = undefined;
    return stack;
  };
}
