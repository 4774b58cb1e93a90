// How a run ends: the user finishes, what is broken is held, and then it is healed. Liveness is judged only here.
import { noChurn } from '../invariants/workloads/no-churn.ts';
import { lostWakeup, noLostWakeup } from '../invariants/control-plane/no-lost-wakeup.ts';
import { userIsBusy } from '../model/environment/operations/perform.ts';
import { HEAL, HOLD, operationAction, RESYNC } from '../model/transitions.ts';
import { type Outcome, type Pace, runOut, settle } from './fair.ts';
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

async function judgeGoals(run: Run, pace: Pace): Promise<Outcome> {
  const hasController = run.world.config.scenario.controller !== undefined;
  const first = run.judge('atRest');
  let unmet = first;
  run.exercised.add(noLostWakeup.id);
  const length = run.history.length;
  // The first resync passes a user's controller by, so that it is not blamed for a stall of the built-in ones.
  if (unmet.length > 0 && hasController) {
    await run.apply(RESYNC);
    const waited = await runOut(run, pace);
    if (waited !== 'rest') return waited;
    unmet = run.judge('atRest');
  }
  if (unmet.length === 0) return 'rest';
  await run.apply(RESYNC);
  const outcome = await runOut(run, pace);
  if (outcome !== 'rest') return outcome;
  const stuck = run.judge('atRest');
  for (const { property, violation } of stuck) {
    // A story need not follow a user's timers through resyncs that changed nothing.
    const isAsBefore = hasController && first.some((each) => each.violation.message === violation.message);
    run.report(property, violation, { kind: 'stuck', length: isAsBefore ? length : run.history.length });
  }
  for (const { property, violation } of unmet) {
    if (stuck.some((each) => each.violation.object === violation.object)) continue;
    run.report(noLostWakeup.id, lostWakeup(property, violation), { kind: 'stuck', length });
  }
  return 'rest';
}

export async function endRun(run: Run, pace: Pace = {}): Promise<Outcome> {
  const operated = await finishOperations(run, pace);
  if (operated === 'undecided' || !(await run.apply(HOLD))) return operated === 'livelock' ? operated : 'undecided';

  const held = await runOut(run, pace);
  if (held === 'undecided') return held;
  run.exercised.add(noChurn.id);
  if (held === 'rest')
    for (const { property, violation } of run.judge('atHold')) run.report(property, violation, { kind: 'stuck' });
  else if (run.world.unhealed.length === 0) return held;

  await run.apply(HEAL);
  const healed = await runOut(run, pace);
  return healed === 'rest' ? judgeGoals(run, pace) : healed;
}
