// A guest's own process: its exit, its signal handlers, its uncaught errors and its output.
import perfHooks, { PerformanceObserver } from 'node:perf_hooks';
import { format, stripVTControlCharacters } from 'node:util';
import { type Callable, type Guest, patch } from './guest.ts';
import { takeVerdict } from './watchdog.ts';

const CONSOLE = ['log', 'info', 'warn', 'error', 'debug', 'trace', 'dir', 'table'];
const LISTENING = ['on', 'once', 'addListener', 'prependListener', 'prependOnceListener'];
const UNLISTENING = ['off', 'removeListener', 'removeAllListeners'];
const KILLED = 137;

function exit(guest: Guest, code: number): never {
  guest.fate ??= { how: 'exited', code };
  // It only unwinds the stack: whatever catches it is dead already.
  throw new Error(`process.exit(${code})`);
}

export function print(guest: Guest, values: readonly unknown[]): void {
  if (!guest.fate) guest.system.print(() => guest.locate(stripVTControlCharacters(format(...values))));
}

export function patchProcess(): void {
  patch(process, 'exit', (guest, [code]) => exit(guest, Number(code ?? 0)));
  patch(process, 'abort', (guest) => exit(guest, KILLED));
  patch(process, 'kill', (guest, [pid, signal = 'SIGTERM']) => {
    if (pid !== process.pid) throw Object.assign(new Error('kill ESRCH'), { code: 'ESRCH' });
    return signal === 0 || guest.signals.emit(String(signal), signal) || exit(guest, KILLED);
  });
  for (const name of [...LISTENING, ...UNLISTENING]) {
    patch(process, name, ({ signals }, values) => {
      Reflect.apply(Reflect.get(signals, name) as Callable, signals, values);
      return process;
    });
  }
  // Ahead of every listener, since a test runner's would fail the test.
  patch(process, 'emit', (guest, [event, error, promise], original) => {
    if (takeVerdict(error)) guest.fate = { how: 'killed' };
    else if (event === 'uncaughtException') guest.uncaught(error);
    else if (event === 'unhandledRejection') guest.uncaught(error, promise);
    else if (event !== 'uncaughtExceptionMonitor' && event !== 'rejectionHandled') return original();
    return true;
  });
  // A loop of ticks outlives its cut if the next one was queued already.
  patch(process, 'nextTick', (guest, _values, original) => (guest.hangs ? undefined : original()));
  patch(process, 'emitWarning', (guest, [warning]) => print(guest, [warning]));

  // Metrics libraries start these, which would outlive the guest.
  patch(PerformanceObserver.prototype, 'observe', () => undefined);
  patch(perfHooks, 'monitorEventLoopDelay', (_guest, _values, original) =>
    Object.assign(original() as object, { enable: () => true }),
  );

  for (const name of CONSOLE) patch(console, name, print);
  for (const stream of [process.stdout, process.stderr]) {
    patch(stream, 'write', (guest, values) => {
      print(guest, [String(values[0])]);
      const callback = values.at(-1);
      if (typeof callback === 'function') process.nextTick(callback);
      return true;
    });
  }
}
