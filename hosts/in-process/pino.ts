// pino's transports, such as pino-pretty, run in a thread, which a guest may not start. What they are sent is printed instead.
import { EventEmitter } from 'node:events';

export const THREAD_STREAM = 'thread-stream';

export class PrintingStream extends EventEmitter {
  readonly ready = true;

  write(text: string): boolean {
    return process.stdout.write(text);
  }

  flush(done?: () => void): void {
    done?.();
  }

  flushSync(): void {}
  end(): void {}
  ref(): void {}
  unref(): void {}
}
