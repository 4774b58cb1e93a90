// Worker threads that take batches of runs. Nothing ever waits for them: neither to start, nor to finish a batch.
import type { Piscina } from 'piscina';
import type { RunSummary } from '../explorer/sampling/summary.ts';
import { compiledFile } from './compiled.ts';
import { createHalt, haltThreads } from './halt.ts';
import type { Batch, WorkerData } from './worker.ts';

/** Enough to keep a thread busy while the main one, which hands them out, is in a batch of its own. */
const BATCHES_PER_THREAD = 3;

export interface PoolEvents {
  onBatch(batch: Batch, summaries: RunSummary[]): void;
  onLost(error: unknown): void;
}

export class Pool {
  private readonly inFlight = new Set<Batch>();
  private readonly piscina: Piscina;
  private readonly events: PoolEvents;
  private readonly halt: Int32Array;
  private state: 'starting' | 'ready' | 'over' = 'starting';
  private stopped: Promise<void> | undefined;

  static async start(threads: number, data: Omit<WorkerData, 'halt'>, events: PoolEvents): Promise<Pool> {
    const { Piscina } = await import('piscina');
    const filename = compiledFile('check/worker').href;
    const size = { minThreads: threads, maxThreads: threads, concurrentTasksPerWorker: BATCHES_PER_THREAD };
    const halt = createHalt();
    return new Pool(new Piscina({ filename, workerData: { ...data, halt }, ...size }), halt, events);
  }

  private constructor(piscina: Piscina, halt: Int32Array, events: PoolEvents) {
    this.halt = halt;
    this.piscina = piscina;
    this.events = events;
    piscina.on('error', this.lose);
    piscina.run({ from: 0, count: 0 }).then(() => this.state === 'starting' && (this.state = 'ready'), this.lose);
  }

  get isLost(): boolean {
    return this.state === 'over';
  }

  fill(claim: () => Batch | undefined): void {
    while (this.state === 'ready' && this.inFlight.size < this.piscina.maxThreads * BATCHES_PER_THREAD) {
      const batch = claim();
      if (!batch) return;
      this.inFlight.add(batch);
      this.piscina
        .run(batch)
        .then(
          (summaries: RunSummary[]) => this.inFlight.delete(batch) && this.events.onBatch(batch, summaries),
          this.lose,
        );
    }
  }

  /** The batch that begins at `from`, or else the newest, which is the least likely to have begun. Its result is dropped. */
  takeBack(from?: number): Batch | undefined {
    const batch = [...this.inFlight].findLast((each) => from === undefined || each.from === from);
    if (batch) this.inFlight.delete(batch);
    return batch;
  }

  stop(): Promise<void> {
    this.state = 'over';
    return (this.stopped ??= haltThreads(this.halt).then(() => this.piscina.destroy()));
  }

  private readonly lose = (error: unknown): void => {
    if (this.state === 'over') return;
    // The other threads' memory is freed, and none is started in the place of this one.
    void this.stop();
    this.events.onLost(error);
  };
}
