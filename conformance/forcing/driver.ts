// Takes a real cluster through a script, cue by cue, and then lets it end as a run of the model does.
import { noLostWakeup } from '../../invariants/control-plane/no-lost-wakeup.ts';
import { formatDuration, SECOND } from '../../model/objects/time.ts';
import { advanceStandIns, CONCLUSIVE, type Observed, runFreely } from './free-run.ts';
import { Lockstep } from './lockstep.ts';
import { Obstacle } from './obstacle.ts';
import { forcedObjects } from './outline.ts';
import { describeWait, type Plan, tooLongToWait } from './plan.ts';
import type { Cue, CueOf } from './script.ts';
import type { Stage } from './stage.ts';

export interface DriverOptions {
  readonly maxWait: number;
  /** False runs only the faults on the cluster and the user's lines, each at rest: the control experiment. */
  readonly force: boolean;
}

/** Real timers are polled, and some (PodGC's) only begin at a tick. */
const TIMER_SLACK = 2 * SECOND;
const TICK_SLACK = 45 * SECOND;

export class Driver {
  /** What the run did not wait for. */
  readonly unwaited = new Set<string>();
  private readonly stage: Stage;
  private readonly plan: Plan;
  private readonly options: DriverOptions;
  private readonly lockstep: Lockstep;

  constructor(stage: Stage, plan: Plan, options: DriverOptions) {
    this.stage = stage;
    this.plan = plan;
    this.options = options;
    this.lockstep = new Lockstep(stage);
  }

  /** Afterwards the judge has its findings. Throws an `Obstacle` if a step cannot be taken. */
  async run(): Promise<void> {
    const { stage } = this;
    if (this.options.force) stage.shut();
    stage.isExact = this.plan.cues.some(({ type }) => type === 'loop');
    stage.live.applyWorkloads();
    for (const cue of this.plan.cues) {
      if (stage.judge.found) return;
      await (this.options.force ? this.follow(cue) : this.followLoosely(cue));
    }
    await this.end();
  }

  private async follow(cue: Cue): Promise<void> {
    const { lockstep } = this;
    if (cue.type === 'settle') return this.settle(cue);
    if (cue.type === 'wait') return this.wait(cue);
    if (cue.type === 'act' && cue.action.actor === 'ending') return this.turn(cue);
    this.stage.shut();
    switch (cue.type) {
      case 'show':
        return lockstep.showing.add(cue);
      case 'decide':
        return lockstep.decide(cue);
      case 'write':
        return lockstep.write(cue);
      case 'break':
        return lockstep.break(cue);
      case 'relist':
        return lockstep.relist(cue);
      case 'restart':
        return lockstep.restart(cue);
      case 'stand-in':
        return lockstep.standIn(cue);
      case 'loop':
        this.stage.writers = cue.writers;
        return lockstep.showing.catchUp();
      case 'act':
        return lockstep.act(cue, true);
    }
  }

  private async followLoosely(cue: Cue): Promise<void> {
    const { stage } = this;
    if (cue.type === 'settle') return this.settle(cue);
    if (cue.type === 'wait') return this.wait(cue);
    const made = cue.type === 'write' && cue.request.verb === 'create' ? cue.effect?.object : undefined;
    if (made) {
      const isTwin = (real: typeof made): boolean => stage.names.plays(real, made) && !stage.names.isCast(real);
      await stage.within(CONCLUSIVE, () => forcedObjects(stage.live.world.store).some(isTwin));
      const twin = forcedObjects(stage.live.world.store).find(isTwin);
      if (twin) stage.names.pair(made, twin);
    }
    if (cue.type !== 'act') return;
    await (cue.action.actor === 'ending' ? this.turn(cue) : this.lockstep.act(cue, false));
  }

  /** What must hold while the faults last is judged before they are undone. */
  private async turn(cue: CueOf<'act'>): Promise<void> {
    const { judge } = this.stage;
    if (cue.action.verb === 'heal' && judge.judge('atHold').length > 0) await this.conclude(cue.step);
    if (!judge.found) await this.lockstep.act(cue, true);
  }

  private async settle({ step, rest }: CueOf<'settle'>): Promise<void> {
    const { stage, lockstep } = this;
    const patience = lockstep.owed;
    lockstep.owed = 0;
    await lockstep.showing.catchUp();
    const outcome = await runFreely(stage, { expected: rest?.census, patience });
    if (!rest || stage.judge.found) return;
    const placedAlike = stage.names.pairAll(rest.objects, forcedObjects(stage.live.world.store));
    // What the real cluster does after the last disturbance is the answer, not a failure to force it.
    if (!this.plan.cues.some((cue) => cue.step > step && isChosen(cue))) return;
    if (outcome !== 'as-modelled')
      stage.deviations.push(
        new Obstacle(step, 'the real cluster did not come to rest in the state that the model did'),
      );
    else if (!placedAlike)
      stage.deviations.push(new Obstacle(step, 'the real scheduler placed the pods otherwise than the model', true));
  }

  private async wait(cue: CueOf<'wait'>): Promise<void> {
    const { stage, lockstep } = this;
    const { world } = stage.live;
    const { duration, matters } = cue;
    await lockstep.showing.catchUp();
    if (duration > 0 && (matters === 'no' || duration > this.options.maxWait)) {
      if (duration > CONCLUSIVE) this.unwaited.add(describeWait(cue));
      if (matters !== 'no') stage.deviations.push(tooLongToWait(cue, this.options.maxWait));
    } else if (duration > 0 && matters === 'yes') lockstep.owed += duration + TICK_SLACK;
    else if (duration > 0) await stage.within(duration + TIMER_SLACK, () => false);

    const deadlines = cue.standIns.map(
      ({ actor, key }) => world.workQueues.get(stage.names.actor(actor))?.timers.get(stage.names.real(key))?.at ?? 0,
    );
    advanceStandIns(stage, Math.max(0, ...deadlines, (cue.endsLine && world.waitUntil) || 0));
  }

  private async end(): Promise<void> {
    const { stage, plan } = this;
    const { finding } = plan.trace;
    await this.lockstep.showing.catchUp();
    if (finding.kind === 'safety') {
      // The model fails at a decision. The real one shows only once its write is let through.
      await stage.passWrites();
      await stage.within(CONCLUSIVE, () => stage.judge.found !== undefined);
    }
    if (!stage.judge.found) await this.conclude(plan.replay.steps.length - 1);
    if (finding.property === noLostWakeup.id && stage.judge.found) this.unwaited.add('12h for the periodic resync');
  }

  private async conclude(step: number): Promise<void> {
    const { stage } = this;
    const { phase } = stage.live.world;
    const begun = Date.now();
    let outcome: Observed;
    do outcome = await runFreely(stage, { horizon: phase === 'explore' ? undefined : Infinity });
    while (outcome === 'rest' && !stage.judge.found && !(await stage.staysQuiet()));
    if (stage.judge.found) return;
    if (outcome === 'restless')
      throw new Obstacle(step, `the real cluster neither rested nor looped in ${formatDuration(Date.now() - begun)}`);
    if (outcome === 'rest' && phase !== 'explore') stage.judge.judgeRest(phase === 'hold' ? 'atHold' : 'atRest');
  }
}

/** Whether a fair ending would not have come to this by itself. */
function isChosen(cue: Cue): boolean {
  return cue.type === 'act' ? cue.action.actor !== 'ending' : !['settle', 'wait', 'loop'].includes(cue.type);
}
