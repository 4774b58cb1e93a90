// The random part of a run: bursts of component steps, with a fault or one of the user's operations between them.
import type { Action, Random } from '../model/client/actions.ts';
import type { Task } from '../model/client/agenda.ts';
import { actionOf } from '../model/client/tasks.ts';
import type { Fault } from '../model/environment/faults/fault.ts';
import { ADVANCE, faultOptions, nextDeadline, operationAction, undoActions } from '../model/transitions.ts';
import type { Run } from '../traces/run.ts';
import { play, SETTLE } from '../traces/schedule.ts';
import type { Plan } from './plan.ts';
import { oneOf, oneOfGroups, type Pick } from './strategies/strategy.ts';

/** About what it takes to bring one pod up. */
const STEPS_PER_POD = 40;
const MAX_JUMPS_PER_BURST = 8;

class Exploration {
  readonly schedule: Action[] = [];
  private readonly run: Run;
  private readonly plan: Plan;
  private readonly random: Random;
  private readonly pick: Pick;
  private readonly longestBurst: number;
  private readonly faults: readonly Fault[];
  /** The task whose lane, or whole process, takes no step for now. */
  private stalled: Task | undefined;
  private stallsProcess = false;
  /** Faults that could not happen when the last one did. */
  private impossible: readonly Fault[] = [];

  constructor(run: Run, plan: Plan, pods: number) {
    this.run = run;
    this.plan = plan;
    this.random = plan.random;
    this.pick = plan.strategy.order(plan.random);
    this.longestBurst = STEPS_PER_POD * (pods + 1);
    this.faults = run.world.config.faults.filter((fault) => plan.faults.includes(fault.id));
  }

  async explore(): Promise<void> {
    const { plan, random, run } = this;
    const { scenario, faults } = run.world.config;
    if (plan.settleFirst) await this.take(SETTLE);
    else await this.burst();

    // A gap is a stalled watch that breaks: it needs one fault for that, and others that change what it would have seen.
    const breaker =
      plan.strategy.stall === 'gap' && scenario.maxFaults > 0
        ? faults.find((fault) => fault.strikes === 'watch')
        : undefined;
    const candidates = breaker ? faults.filter((fault) => fault.strikes === 'cluster') : this.faults;
    let faultsLeft = breaker ? scenario.maxFaults - 1 : plan.faultCount;
    let breakLater = breaker;
    const stall = async (): Promise<void> => {
      if (!plan.strategy.stall || this.stalled || !this.stall(breaker !== undefined)) return;
      if (breakLater && random(3) === 0 && (await this.breakStalled(breakLater))) breakLater = undefined;
    };

    if (random(4) > 0) await stall();
    if (this.stalled && random(2) === 0) await this.burst();
    let operationsLeft = scenario.operations.length;
    for (; faultsLeft + operationsLeft > 0; await this.burst()) {
      if (random(faultsLeft + operationsLeft) < faultsLeft) {
        faultsLeft--;
        await this.inject(candidates);
      } else {
        operationsLeft--;
        await this.operate();
      }
      if (plan.strategy.stall && !this.stalled) {
        if (random(2) === 0) await this.burst(this.burstLength());
        await stall();
      }
      if (random(6) === 0) {
        await this.burst();
        await this.take(oneOf(random, undoActions(run.world)));
      }
    }
    if (!this.stalled) return;
    await this.burst();
    if (breakLater) await this.breakStalled(breakLater);
    this.stalled = undefined;
    await this.burst();
  }

  private readonly allowed = (task: Task): boolean =>
    !this.stalled || (this.stallsProcess ? task.process !== this.stalled.process : task.lane !== this.stalled.lane);

  private async take(action: Action | undefined): Promise<boolean> {
    const taken = action && (await play(this.run, action, this.random));
    if (taken) this.schedule.push(taken);
    return taken !== undefined;
  }

  /** Log-uniform: a race may need the next fault at once, or much later. */
  private burstLength(): number {
    return Math.floor(this.longestBurst ** (this.random(1024) / 1024)) - 1;
  }

  private async burst(
    length = this.random(this.stalled ? 2 : 3) === 0 ? 4 * this.longestBurst : this.burstLength(),
    until?: () => boolean,
  ): Promise<void> {
    const { plan, random, run } = this;
    for (let jumps = 0; length > 0 && !until?.(); length--) {
      const task = this.pick(run.world.agenda, this.allowed);
      const jumpsAhead = task ? plan.clockEvery > 0 && random(plan.clockEvery) === 0 : random(4) > 0;
      let action: Action;
      if (jumpsAhead && nextDeadline(run.world) < Infinity && jumps++ < MAX_JUMPS_PER_BURST) action = ADVANCE;
      else if (!task) return;
      else if (task.verb !== 'send' || plan.splitEvery === 0 || random(plan.splitEvery) > 0) action = actionOf(task);
      else action = { ...actionOf(task), verb: 'commit' };
      const pending = run.apply(action, random);
      const taken = pending instanceof Promise ? await pending : pending;
      if (taken) this.schedule.push(taken);
    }
  }

  /** Prefers a lane that has work; in a cluster at rest, any watch will do. */
  private stall(watchesOnly: boolean): boolean {
    const { world } = this.run;
    let tasks = world.agenda.tasks.filter((task) => task.informer ?? !watchesOnly);
    if (tasks.length === 0) {
      const informers = [...world.processes.values()].flatMap((process) => [...process.informers.values()]);
      tasks = informers.filter((informer) => informer.cache.objects.size > 0).map((informer) => informer.deliverTask);
    }
    this.stalled = oneOfGroups(this.random, tasks, (task) => task.lane);
    this.stallsProcess = !watchesOnly && this.random(5) === 0;
    return this.stalled !== undefined;
  }

  private breakStalled(breaker: Fault): Promise<boolean> {
    const informer = this.stalled?.informer;
    const options = faultOptions(this.run.world, breaker);
    return this.take(
      oneOf(
        this.random,
        options.filter(({ actor, kind }) => actor === informer?.process && kind === informer.kind),
      ),
    );
  }

  private async inject(candidates: readonly Fault[]): Promise<void> {
    const { random } = this;
    const { world } = this.run;
    const possible = (fault: Fault): boolean => faultOptions(world, fault).length > 0;
    // What one fault has made possible is likely to matter to it.
    const unlocked = this.impossible.filter(possible);
    this.impossible = candidates.filter((fault) => fault.strikes === 'cluster' && !possible(fault));
    const others = candidates.filter((fault) => !this.impossible.includes(fault));
    const fault = oneOf(random, unlocked.length > 0 && random(2) === 0 ? unlocked : others);
    if (!fault) return;
    if (fault.strikes === 'request') await this.burst(this.longestBurst, () => random(3) === 0 && possible(fault));
    await this.take(oneOfGroups(random, faultOptions(world, fault), ({ actor, kind }) => `${actor} ${kind}`));
  }

  private async operate(): Promise<void> {
    const { world } = this.run;
    // The previous line may be a wait, which only the clock ends.
    for (let tries = 0; tries < 8 && !operationAction(world); tries++)
      await this.burst(4 * this.longestBurst, () => operationAction(world) !== undefined);
    await this.take(operationAction(world));
  }
}

/** Drives the run as the plan says, and gives the schedule that it took. `pods` sets the length of its bursts. */
export async function explore(run: Run, plan: Plan, pods: number): Promise<Action[]> {
  const exploration = new Exploration(run, plan, pods);
  await exploration.explore();
  return exploration.schedule;
}
