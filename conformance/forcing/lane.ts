// One component's view of one kind, as the proxy hands it out: its lists and its watch.
import type { WatchEvent } from '../../model/apiserver/watch.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';

/** The component's end of a watch. */
export interface Stream {
  write(line: string): unknown;
  end(): unknown;
}

interface Entry {
  readonly stream: Stream;
  /** Absent for the end of the stream. */
  readonly line?: string;
  /** Absent for a bookmark or an error. */
  readonly event?: WatchEvent;
}

const GONE = JSON.stringify({
  type: 'ERROR',
  object: { apiVersion: 'v1', kind: 'Status', status: 'Failure', reason: 'Expired', code: 410, message: 'too old' },
});

/** Events are delayed but never reordered, and only `break` loses any. */
export class Lane {
  /** What the component has been shown, by key. */
  readonly view = new Map<string, ApiObject>();
  onShown: (event: WatchEvent) => void = () => {};
  /** Whether the component has ever asked for this kind. */
  used = false;
  private readonly streams = new Set<Stream>();
  private queue: Entry[] = [];
  private held = false;
  private outage: { readonly over: Promise<void>; end(): void } | undefined;

  get isWatching(): boolean {
    return this.streams.size > 0;
  }

  /** The events held back, oldest first. */
  get pending(): WatchEvent[] {
    return this.queue.flatMap(({ event }) => event ?? []);
  }

  hold(): void {
    this.held = true;
  }

  /** Shows the next `count` events, and holds the rest. */
  step(count = 1): void {
    for (let left = count, entry; left > 0 && (entry = this.queue.shift());) {
      this.show(entry);
      if (entry.event) left--;
    }
  }

  /** Ends whatever holds this lane back. */
  open(): void {
    this.held = false;
    this.step(Infinity);
    this.allowRelist();
  }

  /** Ends the watch with 410 Gone. What was held back is lost, and the relist waits for `allowRelist`. */
  break(): void {
    this.queue = [];
    for (const stream of this.streams) {
      stream.write(`${GONE}\n`);
      stream.end();
    }
    this.streams.clear();
    let end = (): void => {};
    this.outage ??= { over: new Promise((resolve) => (end = resolve)), end };
  }

  allowRelist(): void {
    this.outage?.end();
    this.outage = undefined;
  }

  // The rest is for the proxy.

  /** Settles when a list or a watch may go to the server. */
  async admit(): Promise<void> {
    this.used = true;
    await this.outage?.over;
  }

  listed(items: readonly ApiObject[], continued: boolean): void {
    if (!continued) this.view.clear();
    for (const object of items) this.see({ type: 'ADDED', object });
  }

  attach(stream: Stream): void {
    this.streams.add(stream);
  }

  detach(stream: Stream): void {
    this.streams.delete(stream);
    this.queue = this.queue.filter((entry) => entry.stream !== stream);
  }

  offer(entry: Entry): void {
    if (!this.streams.has(entry.stream)) return;
    if (this.held) this.queue.push(entry);
    else this.show(entry);
  }

  private show({ stream, line, event }: Entry): void {
    if (line === undefined) stream.end();
    else stream.write(`${line}\n`);
    if (event) this.see(event);
  }

  private see(event: WatchEvent): void {
    if (event.type === 'DELETED') this.view.delete(keyOf(event.object));
    else this.view.set(keyOf(event.object), event.object);
    this.onShown(event);
  }
}
