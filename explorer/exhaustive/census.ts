// What the visits of one check add up to, and how a failure or an ending gets into it.
import type { Action } from '../../model/client/actions.ts';
import { endRun } from '../../run/ending.ts';
import type { Outcome } from '../../run/fair.ts';
import type { Run } from '../../run/run.ts';
import { type Recording, recordingOf } from '../sampling/summary.ts';

export type Start = () => Run | Promise<Run>;

export interface Pacing {
  /** Asked between moves. */
  stop(): boolean;
  /** Awaited now and then. */
  pause?(): Promise<void>;
}

export class Census {
  states = 0;
  steps = 0;
  endings = 0;
  /** Endings that ran out of steps, and branches that were left because they never come to rest. */
  undecided = 0;
  /** By property: the moves and endings in which it had something to judge. */
  readonly exercised = new Map<string, number>();
  /** By `property assumption`, likewise. */
  readonly excused = new Map<string, number>();
  readonly failures = new Map<string, Recording>();
  /** Some failure is not an accepted one. */
  failed = false;

  count({ history, exercised, excused }: Run): void {
    this.steps += history.length;
    for (const id of exercised) this.exercise(id);
    for (const key of excused) this.excused.set(key, (this.excused.get(key) ?? 0) + 1);
  }

  exercise(id: string): void {
    this.exercised.set(id, (this.exercised.get(id) ?? 0) + 1);
  }
}

export class Recorder {
  private readonly start: Start;
  private readonly census: Census;
  private readonly pacing: Pacing;
  private readonly wanted: string | undefined;

  /** With `wanted`, only the failure of that key counts. */
  constructor(start: Start, census: Census, pacing: Pacing, wanted?: string) {
    this.start = start;
    this.census = census;
    this.pacing = pacing;
    this.wanted = wanted;
  }

  /** Uses up `run` for the fair ending. Gives nothing if it was stopped. */
  async end(run: Run, before: () => Action[]): Promise<Outcome | undefined> {
    const { stop, pause } = this.pacing;
    run.pause = pause;
    const outcome = await endRun(run, { stop });
    if (stop()) return undefined;
    this.census.endings++;
    await this.collect(run, undefined, before);
    return outcome;
  }

  /** A new failure is recorded from a run of its own, as a replay will meet it. With no `actions`, an ending found it. */
  async collect(found: Run, actions: readonly Action[] | undefined, before: () => Action[]): Promise<void> {
    const { census, wanted } = this;
    census.count(found);
    const keys = [...found.findings.keys()].filter((key) => !census.failures.has(key) && key === (wanted ?? key));
    if (keys.length === 0) return;
    const schedule = [...before(), ...(actions ?? [])];
    const run = await this.start();
    for (const action of schedule) await run.apply(action);
    if (!actions) await endRun(run);
    for (const key of keys) {
      const finding = run.findings.get(key);
      if (!finding) throw new Error(`a forked world failed ${key}, and its replay did not`);
      census.failures.set(key, recordingOf(run, schedule, finding));
      census.failed ||= !finding.accepted;
    }
  }
}
