// One process's part in the search: from a state set and a move of the center to the next state set.
import type { Action, FaultAction } from '../../../model/client/actions.ts';
import type { Fault } from '../../../model/environment/faults/fault.ts';
import { isMirrored } from '../symmetry.ts';
import type { Core } from './cores.ts';
import { faultsOn } from './coupled.ts';
import type { Answer, Fate, Center, CenterMove, Centers } from './center.ts';
import { ProcessJudge, emptyTree, type Notes } from './judging.ts';
import { Lag } from './lag.ts';
import type { Shared } from './shared.ts';
import {
  StateSetBuilder,
  type Logs,
  type MonitoredCore,
  type Arrival,
  type StateGroup,
  type StateSet,
  type Backtrace,
} from './state-set.ts';
import { type LocalTransition, Steps, type WatchEvent } from './steps.ts';
import type { OpenSync, OpenSyncs } from './syncs.ts';
import { entry } from './values.ts';

const TURNS_PER_PAUSE = 256;
const NO_ALARMS: readonly string[] = [];

const extend = (
  builder: StateSetBuilder,
  before: Backtrace | undefined,
  action: Action | undefined,
  back = 0,
): Backtrace | undefined =>
  builder.isTraced && action ? { before, action, turn: 2 * builder.center.depth - back } : before;

export class Leaf {
  readonly steps: Steps;
  private readonly judge: ProcessJudge;
  private readonly centers: Centers;
  private readonly shared: Shared;
  private readonly booted: Logs;
  private readonly lag: Lag;
  private readonly faults: readonly Fault[];
  private readonly fates: readonly Fate[];
  private monitoredCount = 0;
  private readonly counted = new Map<string, CenterMove>();
  /** Of the step that was last judged. */
  private alarms: readonly string[] = NO_ALARMS;

  constructor(name: string, centers: Centers, shared: Shared) {
    const { booted: world, bounds } = shared;
    this.centers = centers;
    this.shared = shared;
    this.judge = new ProcessJudge(name, shared);
    this.steps = new Steps(name, centers, this.judge, shared);
    const informers = [...(world.processes.get(name)?.informers.values() ?? [])];
    this.booted = informers.map(({ pending }, place) => pending.map((delta) => this.steps.event(place, delta)));
    this.lag = new Lag(informers.map(() => 0));
    this.faults = faultsOn('process', world, bounds);
    this.fates = faultsOn('request', world, bounds).map(({ id }) => id as Fate);
  }

  first(isTraced: boolean): Promise<StateSet> {
    const builder = new StateSetBuilder(this.centers.first, this.booted, isTraced);
    const lag = this.lag.like(this.booted.map(({ length }) => length));
    builder.add(
      builder.group(this.monitored(this.steps.first, this.judge.first), lag),
      this.steps.syncs.none,
      undefined,
    );
    return this.close(builder);
  }

  /** After a move: one of its own if it has `arrivals`, and else another's. */
  next(from: StateSet, move: CenterMove, arrivals?: readonly Arrival[]): Promise<StateSet> {
    const builder = this.builder(from, move);
    if (arrivals) for (const arrival of arrivals) arrival(builder);
    else for (const group of from.groups) this.carry(builder, from, group, move);
    return this.close(builder);
  }

  /** The moves that some state of the state set can make. */
  moves(from: StateSet): Map<CenterMove, Arrival[]> {
    const { center } = from;
    const arrivals = new Map<CenterMove, Arrival[]>();
    const addArrival = (move: CenterMove, arrival: Arrival): void => void entry(arrivals, move, () => []).push(arrival);
    const mayFail = center.world.injected.length < this.shared.bounds.faults;
    for (const group of from.groups) {
      const { deadline } = group.monitored.core.frame;
      if (deadline < Infinity && center.jumps < this.shared.bounds.jumps) {
        const move = this.centers.jump(center, deadline);
        addArrival(move, (builder) => this.carry(builder, from, group, move));
      }
      for (let index = 0; index < group.syncs.length; index++) {
        for (const sync of (group.syncs[index] as OpenSyncs).all) {
          if (sync.reply) continue;
          const answer = this.answer(sync, center);
          if (answer.move && !answer.isMirrored)
            addArrival(answer.move, (builder) => this.send(builder, group, index, sync, answer));
          for (const fate of mayFail ? this.fates : []) {
            const failed = this.centers.answer(center, this.centers.call(sync.call.actor, sync.call.request, fate));
            if (failed.move && !failed.isMirrored)
              addArrival(failed.move, (builder) => this.send(builder, group, index, sync, failed, fate));
          }
        }
      }
      if (mayFail) for (const fault of this.faults) this.strike(from, group, fault, addArrival);
    }
    return arrivals;
  }

  private builder({ logs, groups }: StateSet, { to, writes }: CenterMove): StateSetBuilder {
    const events = this.steps.eventsOf(writes);
    const longer = logs.map((log, place) => [...log, ...events.filter((event) => event.place === place)]);
    return new StateSetBuilder(to, longer, groups[0]?.backtraces !== undefined);
  }

  /** Puts a move's events on the watches that are open, and has its writes judged. */
  private hear(builder: StateSetBuilder, { monitored, lag }: StateGroup, { writes }: CenterMove): [MonitoredCore, Lag] {
    for (const { place } of this.steps.eventsOf(writes))
      if (!monitored.core.frame.informers[place]?.broken) lag = lag.with(place, (lag.counts[place] as number) + 1);
    return [this.after(monitored, this.steps.witness(monitored.core, writes), builder.center, lag), lag];
  }

  private carry(builder: StateSetBuilder, from: StateSet, group: StateGroup, move: CenterMove): void {
    const { now } = move.to.world;
    const isJump = move.to.jumps > from.center.jumps;
    if (isJump && group.monitored.core.frame.deadline < now) return;
    const [monitored, lag] = isJump
      ? [this.after(group.monitored, this.steps.jump(group.monitored.core, now), builder.center, group.lag), group.lag]
      : this.hear(builder, group, move);
    builder.alarm(this.alarms, group.backtraces?.[0]);
    const next = builder.group(monitored, lag);
    group.syncs.forEach((syncs, index) => builder.add(next, syncs, group.backtraces?.[index]));
  }

  private send(
    builder: StateSetBuilder,
    group: StateGroup,
    index: number,
    sync: OpenSync,
    { move, reply }: Answer,
    fate?: Fate,
  ): void {
    const { steps } = this;
    const syncs = group.syncs[index] as OpenSyncs;
    const before = group.backtraces?.[index];
    const [monitored, lag] = this.hear(builder, group, move as CenterMove);
    const heard = this.alarms;
    if (!fate) {
      const served = steps.serve(monitored.core, sync, reply);
      const backtrace = extend(builder, before, served.action, 1);
      builder.alarm(heard, backtrace);
      return builder.add(builder.group(monitored, lag), steps.syncs.replace(syncs, sync, served.sync), backtrace);
    }
    for (const step of steps.resume(monitored.core, steps.awaiting(sync, reply))) {
      const backtrace = extend(builder, before, step.action && { ...step.action, verb: fate }, 1);
      const next = builder.group(this.after(monitored, step, builder.center, lag), lag);
      builder.alarm([...heard, ...this.alarms], backtrace);
      builder.add(next, steps.syncs.replace(syncs, sync, step.sync), backtrace);
    }
  }

  private strike(
    { center, logs }: StateSet,
    group: StateGroup,
    fault: Fault,
    addArrival: (move: CenterMove, arrival: Arrival) => void,
  ): void {
    const { monitored, lag } = group;
    const isWiped = fault.strikes === 'process';
    for (const place of fault.strikes === 'watch' ? logs.keys() : [undefined]) {
      const log = logs[place ?? -1] ?? [];
      const events = log.slice(log.length - (lag.counts[place ?? -1] ?? 0));
      const left = isWiped ? this.lag : place === undefined ? lag : lag.with(place, 0);
      for (const step of this.steps.strike(monitored.core, fault, center, place, events)) {
        const action = step.action as FaultAction;
        if (isMirrored(center.twins, action)) continue;
        const id = `${center.id} ${fault.id} ${action.subject}`;
        addArrival(
          entry(this.counted, id, () => this.centers.count(center, action)),
          (builder) => {
            const next = builder.group(this.after(monitored, step, builder.center, left), left);
            group.syncs.forEach((syncs, index) => {
              const backtrace = extend(builder, group.backtraces?.[index], action, 1);
              builder.alarm(this.alarms, backtrace);
              builder.add(next, isWiped ? this.steps.syncs.none : syncs, backtrace);
            });
          },
        );
      }
    }
  }

  /** Adds all that the process can come to by steps that leave the center as it is. */
  private async close(builder: StateSetBuilder): Promise<StateSet> {
    const { steps } = this;
    const { center, logs, open } = builder;
    for (let turn = 0; turn < open.length; turn++) {
      if (turn % TURNS_PER_PAUSE === TURNS_PER_PAUSE - 1) await this.shared.pause();
      const group = open[turn] as StateGroup;
      const { monitored, lag, syncs } = group;
      const { core } = monitored;
      const from = group.done;
      const to = syncs.length;
      group.done = to;
      for (let index = from; index < to; index++) {
        const these = syncs[index] as OpenSyncs;
        const before = group.backtraces?.[index];
        for (const sync of these.all) {
          if (sync.reply) {
            for (const step of steps.resume(core, sync)) {
              const next = builder.group(this.after(monitored, step, center, lag), lag);
              const backtrace = extend(builder, before, step.action);
              builder.alarm(this.alarms, backtrace);
              builder.add(next, steps.syncs.replace(these, sync, step.sync), backtrace);
            }
            continue;
          }
          const { move, reply } = this.answer(sync, center);
          if (move) continue;
          const served = sync.served.get(reply) ?? steps.serve(core, sync, reply);
          builder.add(group, steps.syncs.replace(these, sync, served.sync), extend(builder, before, served.action));
        }
      }
      for (let place = 0; place < logs.length; place++) {
        const informer = core.frame.informers[place];
        const count = lag.counts[place] as number;
        if (informer?.pending.length) this.onward(builder, group, from, to, steps.deliver(core, place), lag);
        else if (count > 0) {
          const event = logs[place]?.at(-count) as WatchEvent;
          this.onward(builder, group, from, to, steps.deliver(core, event), lag.with(place, count - 1));
        }
        if (informer?.broken) this.onward(builder, group, from, to, steps.relist(core, place, center), lag);
      }
      this.onward(builder, group, from, to, steps.starts(core), lag);
    }
    return builder.finish();
  }

  /** Takes steps that do not depend on the syncs under way, for some of a group's states. */
  private onward(
    builder: StateSetBuilder,
    group: StateGroup,
    from: number,
    to: number,
    onward: readonly LocalTransition[],
    lag: Lag,
  ): void {
    for (const step of onward) {
      const next = builder.group(this.after(group.monitored, step, builder.center, lag), lag);
      if (this.alarms.length > 0) builder.alarm(this.alarms, extend(builder, group.backtraces?.[from], step.action));
      for (let index = from; index < to; index++) {
        const syncs = this.steps.syncs.replace(group.syncs[index] as OpenSyncs, undefined, step.sync);
        builder.add(next, syncs, extend(builder, group.backtraces?.[index], step.action));
      }
    }
  }

  private answer(sync: OpenSync, center: Center): Answer {
    if (sync.askedAt !== center) [sync.askedAt, sync.answer] = [center, this.centers.answer(center, sync.call)];
    return sync.answer as Answer;
  }

  /** Judges a step. `lag` is that after it. */
  private after({ notes }: MonitoredCore, step: LocalTransition, center: Center, lag: Lag): MonitoredCore {
    this.alarms = NO_ALARMS;
    if (step.facts.length === 0) return this.monitored(step.to, notes);
    let known = step.judged;
    while (known && known.notes !== notes) known = known.next;
    known ??= step.judged = { notes, tree: emptyTree(), next: step.judged };
    const judgement =
      this.judge.recall(known.tree, center, lag) ??
      this.judge.decide(known.tree, this.steps.cores.view(step.to), step.facts, notes, center, lag);
    this.alarms = judgement.alarms;
    return this.monitored(step.to, judgement.notes);
  }

  private monitored(core: Core, notes: Notes): MonitoredCore {
    let monitored = core.monitored;
    while (monitored && monitored.notes !== notes) monitored = monitored.next;
    return (
      monitored ??
      (core.monitored = {
        id: this.monitoredCount++,
        core,
        notes,
        next: core.monitored,
        builder: undefined,
        group: undefined,
      })
    );
  }
}
