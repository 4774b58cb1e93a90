// How a run ends: the user finishes, what is broken is held, and then it is healed. Liveness is judged only here.
import { noChurn } from '../invariants/workloads/no-churn.ts';
import { lostWakeup, noLostWakeup } from '../invariants/control-plane/no-lost-wakeup.ts';
import { workloadIdOf } from '../model/apiserver/ownership.ts';
import { getObject } from '../model/apiserver/store.ts';
import { userIsBusy } from '../model/environment/operations/perform.ts';
import { splitId } from '../model/objects/kinds.ts';
import { HEAL, HOLD, operationAction, RESYNC } from '../model/transitions.ts';
import { type Outcome, type Pace, runOut, runOutBesideLoops, settle } from './fair.ts';
import type { Run } from './run.ts';

/** Does the user's remaining operations, settling before each. A loop does not keep the user from going on. */
export async function finishOperations(run: Run, pace: Pace = {}): Promise<Outcome> {
  const { world } = run;
  const remaining = (): boolean => world.operationsBegun < world.config.scenario.operations.length;
  const isFree = (): boolean => !userIsBusy(world);
  let worst: Outcome = 'rest';
  for (;;) {
    const waited = await runOut(run, pace, isFree);
    if (!isFree()) return waited === 'livelock' ? waited : 'undecided';
    if (!remaining()) return worst;
    const settled = await settle(run, pace);
    if (settled === 'undecided') return settled;
    if (settled === 'livelock') worst = settled;
    const action = operationAction(world);
    if (action) await run.apply(action);
  }
}

type Unmet = ReturnType<Run['judge']>;

/** The fair stretches of one ending. A workload that loops is never at rest, and so only the others are judged. */
class Ending {
  private readonly run: Run;
  private readonly pace: Pace;
  private looping: ReadonlySet<string> = new Set();

  constructor(run: Run, pace: Pace) {
    this.run = run;
    this.pace = pace;
  }

  async end(): Promise<Outcome> {
    const { run } = this;
    const held = await this.runOut();
    if (held === 'undecided') return held;
    run.exercised.add(noChurn.id);
    if (held === 'rest')
      for (const { property, violation } of this.judge('atHold')) run.report(property, violation, { kind: 'stuck' });
    else if (run.world.unhealed.length === 0) return held;

    await run.apply(HEAL);
    const healed = await this.runOut();
    const outcome = healed === 'rest' ? await this.judgeGoals() : healed;
    return outcome === 'rest' && this.looping.size > 0 ? 'livelock' : outcome;
  }

  private async runOut(): Promise<Outcome> {
    const { outcome, looping } = await runOutBesideLoops(this.run, this.pace);
    this.looping = looping;
    return outcome;
  }

  private judge(moment: 'atHold' | 'atRest'): Unmet {
    const { run, looping } = this;
    const isLooping = (id: string): boolean => {
      const { kind, key } = splitId(id);
      const object = getObject(run.world.store, kind, key);
      return looping.has(object ? workloadIdOf(run.world.store, object) : id);
    };
    return run
      .judge(moment)
      .filter(
        ({ violation: { object, involved } }) =>
          looping.size === 0 || (object && ![object, ...involved].some(isLooping)),
      );
  }

  private async judgeGoals(): Promise<Outcome> {
    const { run } = this;
    const hasController = run.world.config.scenario.controller !== undefined;
    const first = this.judge('atRest');
    let unmet = first;
    run.exercised.add(noLostWakeup.id);
    const length = run.history.length;
    // The first resync passes a user's controller by, so that it is not blamed for a stall of the built-in ones.
    if (unmet.length > 0 && hasController) {
      await run.apply(RESYNC);
      const waited = await this.runOut();
      if (waited !== 'rest') return waited;
      unmet = this.judge('atRest');
    }
    if (unmet.length === 0) return 'rest';
    await run.apply(RESYNC);
    const outcome = await this.runOut();
    if (outcome !== 'rest') return outcome;
    const stuck = this.judge('atRest');
    for (const { property, violation } of stuck) {
      // A story need not follow a user's timers through resyncs that changed nothing.
      const isAsBefore = hasController && first.some((each) => each.violation.message === violation.message);
      run.report(property, violation, { kind: 'stuck', length: isAsBefore ? length : run.history.length });
    }
    for (const { property, violation } of unmet) {
      // A loop may have freed what it waited for.
      if (this.looping.size > 0 || stuck.some((each) => each.violation.object === violation.object)) continue;
      run.report(noLostWakeup.id, lostWakeup(property, violation), { kind: 'stuck', length });
    }
    return 'rest';
  }
}

export async function endRun(run: Run, pace: Pace = {}): Promise<Outcome> {
  const operated = await finishOperations(run, pace);
  if (operated === 'undecided' || !(await run.apply(HOLD))) return operated === 'livelock' ? operated : 'undecided';
  return new Ending(run, pace).end();
}
