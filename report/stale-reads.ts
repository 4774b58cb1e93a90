// Which stale read mattered. Some watch lags at almost every step, so each is put to the test: the trace is run again
// with the missing events delivered just before the sync, and the read counts only if the failure then goes away.
import type { Action, SyncAction } from '../model/client/actions.ts';
import { actionOf } from '../model/client/tasks.ts';
import { endRun } from '../run/ending.ts';
import { type Finding, findingKey } from '../run/finding.ts';
import type { Run } from '../run/run.ts';
import type { Moment } from './narrator.ts';
import type { Lag } from './stale-views.ts';

export interface StaleRead {
  /** The sync that read the cache. */
  readonly moment: Moment;
  readonly lag: Lag;
  /** The first of the lag's events that would have prevented the failure. */
  readonly missed: Lag['unseen'][number];
}

type Start = () => Run | Promise<Run>;

/** Bounds the steps of all the trials together, so that a long trace is still told at once. */
const MOST_STEPS = 20_000;

/** The chosen part of the run. Its fair ending is derived again. */
function scheduleOf(moments: readonly Moment[]): Action[] {
  const actions = moments.map(({ step }) => step.action);
  const ending = actions.findIndex(({ verb }) => verb === 'hold');
  return ending < 0 ? actions : actions.slice(0, ending);
}

/** With the first `events` of the lag moved ahead of the action at `index`. */
function caughtUp(
  schedule: readonly Action[],
  index: number,
  { process, kind, unseen }: Lag,
  events: number,
): Action[] {
  const early = unseen
    .slice(0, events)
    .map(({ delta }): Action => ({ actor: process, verb: 'deliver', kind, subject: delta.key }));
  let moved = 0;
  const rest = schedule
    .slice(index)
    .filter(
      (action) => !(action.verb === 'deliver' && action.actor === process && action.kind === kind && moved++ < events),
    );
  return [...schedule.slice(0, index), ...early, ...rest];
}

/** Gives a controller that has no request to send the chance to come to one, from caches that are up to date. */
async function sendAfresh(run: Run, send: SyncAction): Promise<void> {
  for (const informer of run.world.workQueues.get(send.actor)?.process.informers.values() ?? []) {
    while (informer.pending.length > 0) if (!(await run.apply(actionOf(informer.deliverTask)))) break;
  }
  if (await run.apply({ actor: send.actor, verb: 'sync', subject: send.subject })) await run.apply(send);
}

class Trials {
  private spent = 0;
  private readonly start: Start;
  private readonly key: string;

  constructor(start: Start, finding: Finding) {
    this.start = start;
    this.key = findingKey(finding);
  }

  /** A failure that only lost its place in the schedule comes back when the requests are insisted on. */
  async passes(schedule: readonly Action[]): Promise<boolean> {
    return (await this.follow(schedule, false)) && this.follow(schedule, true);
  }

  /** Steps that are no longer possible are left out. */
  private async follow(schedule: readonly Action[], insists: boolean): Promise<boolean> {
    if (this.spent + schedule.length > MOST_STEPS) return false;
    const run = await this.start();
    const failed = (): boolean => run.findings.has(this.key);
    for (const action of schedule) {
      if (failed()) break;
      if (!(await run.apply(action)) && insists && action.verb === 'send') await sendAfresh(run, action);
    }
    const stop = (): boolean => failed() || this.spent + run.history.length > MOST_STEPS;
    const outcome = stop() ? undefined : await endRun(run, { stop });
    const passed = outcome !== undefined && outcome !== 'undecided' && !stop();
    this.spent += run.history.length;
    return passed;
  }
}

/** The API server refuses the sync's first request, as it does most that come from a stale cache. */
function isCaught(moments: readonly Moment[], { step: { number, action } }: Moment): boolean {
  const next = moments
    .slice(number)
    .find(({ step }) => step.action.actor === action.actor && step.action.subject === action.subject);
  return (
    next?.step.facts.some(
      (fact) => fact.type === 'request' && !fact.fate && !fact.reply.ok && fact.reply.code === 409,
    ) ?? false
  );
}

/** For each watch, the last sync at which catching up would still have helped. In the order of the steps. */
export async function staleReads(moments: readonly Moment[], finding: Finding, start: Start): Promise<StaleRead[]> {
  const schedule = scheduleOf(moments);
  const trials = new Trials(start, finding);
  const found = new Map<string, StaleRead>();
  for (const moment of moments.slice(0, schedule.length).reverse()) {
    if (moment.readLags.length === 0 || isCaught(moments, moment)) continue;
    for (const lag of moment.readLags) {
      const watch = `${lag.process} ${lag.kind}`;
      const helps = (events: number): Promise<boolean> =>
        trials.passes(caughtUp(schedule, moment.step.number - 1, lag, events));
      if (found.has(watch) || lag.broken || !(await helps(lag.unseen.length))) continue;
      let events = 1;
      while (events < lag.unseen.length && !(await helps(events))) events++;
      const missed = lag.unseen[events - 1];
      if (missed) found.set(watch, { moment, lag, missed });
    }
  }
  return [...found.values()].reverse();
}
