// One process's part in the search: from a spread and a move of the hub to the next spread.
import type { Action, FaultAction } from '../../../model/client/actions.ts';
import type { Fault } from '../../../model/environment/faults/fault.ts';
import { isMirrored } from '../symmetry.ts';
import type { Core } from './cores.ts';
import { faultsOn } from './coupled.ts';
import type { Answer, Fate, Hub, HubMove, Hubs } from './hub.ts';
import { ProcessJudge, emptyTree, type Notes } from './judging.ts';
import { Lag } from './lag.ts';
import type { Shared } from './shared.ts';
import { Draft, type Logs, type Mind, type Seed, type Spot, type Spread, type Trail } from './spread.ts';
import { type LocalTransition, Steps, type WatchEvent } from './steps.ts';
import type { OpenSync, OpenSyncs } from './syncs.ts';
import { entry } from './values.ts';

const TURNS_PER_PAUSE = 256;
const NO_ALARMS: readonly string[] = [];

const extend = (draft: Draft, before: Trail | undefined, action: Action | undefined, back = 0): Trail | undefined =>
  draft.isTraced && action ? { before, action, turn: 2 * draft.hub.depth - back } : before;

export class Spoke {
  readonly steps: Steps;
  private readonly judge: ProcessJudge;
  private readonly hubs: Hubs;
  private readonly shared: Shared;
  private readonly booted: Logs;
  private readonly lag: Lag;
  private readonly faults: readonly Fault[];
  private readonly fates: readonly Fate[];
  private mindCount = 0;
  private readonly counted = new Map<string, HubMove>();
  /** Of the step that was last judged. */
  private alarms: readonly string[] = NO_ALARMS;

  constructor(name: string, hubs: Hubs, shared: Shared) {
    const { booted: world, bounds } = shared;
    this.hubs = hubs;
    this.shared = shared;
    this.judge = new ProcessJudge(name, shared);
    this.steps = new Steps(name, hubs, this.judge, shared);
    const informers = [...(world.processes.get(name)?.informers.values() ?? [])];
    this.booted = informers.map(({ pending }, place) => pending.map((delta) => this.steps.event(place, delta)));
    this.lag = new Lag(informers.map(() => 0));
    this.faults = faultsOn('process', world, bounds);
    this.fates = faultsOn('request', world, bounds).map(({ id }) => id as Fate);
  }

  first(isTraced: boolean): Promise<Spread> {
    const draft = new Draft(this.hubs.first, this.booted, isTraced);
    const lag = this.lag.like(this.booted.map(({ length }) => length));
    draft.add(draft.spot(this.mind(this.steps.first, this.judge.first), lag), this.steps.syncs.none, undefined);
    return this.close(draft);
  }

  /** After a move: one of its own if it has `seeds`, and else another's. */
  next(from: Spread, move: HubMove, seeds?: readonly Seed[]): Promise<Spread> {
    const draft = this.draft(from, move);
    if (seeds) for (const seed of seeds) seed(draft);
    else for (const spot of from.spots) this.carry(draft, from, spot, move);
    return this.close(draft);
  }

  /** The moves that some state of the spread can make. */
  moves(from: Spread): Map<HubMove, Seed[]> {
    const { hub } = from;
    const seeds = new Map<HubMove, Seed[]>();
    const sow = (move: HubMove, seed: Seed): void => void entry(seeds, move, () => []).push(seed);
    const mayFail = hub.world.injected.length < this.shared.bounds.faults;
    for (const spot of from.spots) {
      const { deadline } = spot.mind.core.frame;
      if (deadline < Infinity && hub.jumps < this.shared.bounds.jumps) {
        const move = this.hubs.jump(hub, deadline);
        sow(move, (draft) => this.carry(draft, from, spot, move));
      }
      for (let index = 0; index < spot.syncs.length; index++) {
        for (const sync of (spot.syncs[index] as OpenSyncs).all) {
          if (sync.reply) continue;
          const answer = this.answer(sync, hub);
          if (answer.move && !answer.isMirrored)
            sow(answer.move, (draft) => this.send(draft, spot, index, sync, answer));
          for (const fate of mayFail ? this.fates : []) {
            const failed = this.hubs.answer(hub, this.hubs.call(sync.call.actor, sync.call.request, fate));
            if (failed.move && !failed.isMirrored)
              sow(failed.move, (draft) => this.send(draft, spot, index, sync, failed, fate));
          }
        }
      }
      if (mayFail) for (const fault of this.faults) this.strike(from, spot, fault, sow);
    }
    return seeds;
  }

  private draft({ logs, spots }: Spread, { to, writes }: HubMove): Draft {
    const events = this.steps.eventsOf(writes);
    const longer = logs.map((log, place) => [...log, ...events.filter((event) => event.place === place)]);
    return new Draft(to, longer, spots[0]?.trails !== undefined);
  }

  /** Puts a move's events on the watches that are open, and has its writes judged. */
  private hear(draft: Draft, { mind, lag }: Spot, { writes }: HubMove): [Mind, Lag] {
    for (const { place } of this.steps.eventsOf(writes))
      if (!mind.core.frame.informers[place]?.broken) lag = lag.with(place, (lag.counts[place] as number) + 1);
    return [this.after(mind, this.steps.witness(mind.core, writes), draft.hub, lag), lag];
  }

  private carry(draft: Draft, from: Spread, spot: Spot, move: HubMove): void {
    const { now } = move.to.world;
    const isJump = move.to.jumps > from.hub.jumps;
    if (isJump && spot.mind.core.frame.deadline < now) return;
    const [mind, lag] = isJump
      ? [this.after(spot.mind, this.steps.jump(spot.mind.core, now), draft.hub, spot.lag), spot.lag]
      : this.hear(draft, spot, move);
    draft.alarm(this.alarms, spot.trails?.[0]);
    const next = draft.spot(mind, lag);
    spot.syncs.forEach((syncs, index) => draft.add(next, syncs, spot.trails?.[index]));
  }

  private send(draft: Draft, spot: Spot, index: number, sync: OpenSync, { move, reply }: Answer, fate?: Fate): void {
    const { steps } = this;
    const syncs = spot.syncs[index] as OpenSyncs;
    const before = spot.trails?.[index];
    const [mind, lag] = this.hear(draft, spot, move as HubMove);
    const heard = this.alarms;
    if (!fate) {
      const served = steps.serve(mind.core, sync, reply);
      const trail = extend(draft, before, served.action, 1);
      draft.alarm(heard, trail);
      return draft.add(draft.spot(mind, lag), steps.syncs.replace(syncs, sync, served.sync), trail);
    }
    for (const step of steps.resume(mind.core, steps.awaiting(sync, reply))) {
      const trail = extend(draft, before, step.action && { ...step.action, verb: fate }, 1);
      const next = draft.spot(this.after(mind, step, draft.hub, lag), lag);
      draft.alarm([...heard, ...this.alarms], trail);
      draft.add(next, steps.syncs.replace(syncs, sync, step.sync), trail);
    }
  }

  private strike({ hub, logs }: Spread, spot: Spot, fault: Fault, sow: (move: HubMove, seed: Seed) => void): void {
    const { mind, lag } = spot;
    const isWiped = fault.strikes === 'process';
    for (const place of fault.strikes === 'watch' ? logs.keys() : [undefined]) {
      const log = logs[place ?? -1] ?? [];
      const events = log.slice(log.length - (lag.counts[place ?? -1] ?? 0));
      const left = isWiped ? this.lag : place === undefined ? lag : lag.with(place, 0);
      for (const step of this.steps.strike(mind.core, fault, hub, place, events)) {
        const action = step.action as FaultAction;
        if (isMirrored(hub.twins, action)) continue;
        const id = `${hub.id} ${fault.id} ${action.subject}`;
        sow(
          entry(this.counted, id, () => this.hubs.count(hub, action)),
          (draft) => {
            const next = draft.spot(this.after(mind, step, draft.hub, left), left);
            spot.syncs.forEach((syncs, index) => {
              const trail = extend(draft, spot.trails?.[index], action, 1);
              draft.alarm(this.alarms, trail);
              draft.add(next, isWiped ? this.steps.syncs.none : syncs, trail);
            });
          },
        );
      }
    }
  }

  /** Adds all that the process can come to by steps that leave the hub as it is. */
  private async close(draft: Draft): Promise<Spread> {
    const { steps } = this;
    const { hub, logs, open } = draft;
    for (let turn = 0; turn < open.length; turn++) {
      if (turn % TURNS_PER_PAUSE === TURNS_PER_PAUSE - 1) await this.shared.pause();
      const spot = open[turn] as Spot;
      const { mind, lag, syncs } = spot;
      const { core } = mind;
      const from = spot.done;
      const to = syncs.length;
      spot.done = to;
      for (let index = from; index < to; index++) {
        const these = syncs[index] as OpenSyncs;
        const before = spot.trails?.[index];
        for (const sync of these.all) {
          if (sync.reply) {
            for (const step of steps.resume(core, sync)) {
              const next = draft.spot(this.after(mind, step, hub, lag), lag);
              const trail = extend(draft, before, step.action);
              draft.alarm(this.alarms, trail);
              draft.add(next, steps.syncs.replace(these, sync, step.sync), trail);
            }
            continue;
          }
          const { move, reply } = this.answer(sync, hub);
          if (move) continue;
          const served = sync.served.get(reply) ?? steps.serve(core, sync, reply);
          draft.add(spot, steps.syncs.replace(these, sync, served.sync), extend(draft, before, served.action));
        }
      }
      for (let place = 0; place < logs.length; place++) {
        const informer = core.frame.informers[place];
        const count = lag.counts[place] as number;
        if (informer?.pending.length) this.onward(draft, spot, from, to, steps.deliver(core, place), lag);
        else if (count > 0) {
          const event = logs[place]?.at(-count) as WatchEvent;
          this.onward(draft, spot, from, to, steps.deliver(core, event), lag.with(place, count - 1));
        }
        if (informer?.broken) this.onward(draft, spot, from, to, steps.relist(core, place, hub), lag);
      }
      this.onward(draft, spot, from, to, steps.starts(core), lag);
    }
    return draft.finish();
  }

  /** Takes steps that do not depend on the syncs under way, for some of a spot's states. */
  private onward(
    draft: Draft,
    spot: Spot,
    from: number,
    to: number,
    onward: readonly LocalTransition[],
    lag: Lag,
  ): void {
    for (const step of onward) {
      const next = draft.spot(this.after(spot.mind, step, draft.hub, lag), lag);
      if (this.alarms.length > 0) draft.alarm(this.alarms, extend(draft, spot.trails?.[from], step.action));
      for (let index = from; index < to; index++) {
        const syncs = this.steps.syncs.replace(spot.syncs[index] as OpenSyncs, undefined, step.sync);
        draft.add(next, syncs, extend(draft, spot.trails?.[index], step.action));
      }
    }
  }

  private answer(sync: OpenSync, hub: Hub): Answer {
    if (sync.askedAt !== hub) [sync.askedAt, sync.answer] = [hub, this.hubs.answer(hub, sync.call)];
    return sync.answer as Answer;
  }

  /** Judges a step. `lag` is that after it. */
  private after({ notes }: Mind, step: LocalTransition, hub: Hub, lag: Lag): Mind {
    this.alarms = NO_ALARMS;
    if (step.facts.length === 0) return this.mind(step.to, notes);
    let known = step.judged;
    while (known && known.notes !== notes) known = known.next;
    known ??= step.judged = { notes, tree: emptyTree(), next: step.judged };
    const judgement =
      this.judge.recall(known.tree, hub, lag) ??
      this.judge.decide(known.tree, this.steps.cores.view(step.to), step.facts, notes, hub, lag);
    this.alarms = judgement.alarms;
    return this.mind(step.to, judgement.notes);
  }

  private mind(core: Core, notes: Notes): Mind {
    let mind = core.mind;
    while (mind && mind.notes !== notes) mind = mind.next;
    return (
      mind ?? (core.mind = { id: this.mindCount++, core, notes, next: core.mind, draft: undefined, spot: undefined })
    );
  }
}
