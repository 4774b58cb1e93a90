// Holds one watch, one controller or one whole process back while the rest of the cluster goes on.
import type { Action, Random } from '../../model/client/actions.ts';
import type { Agenda, Task } from '../../model/client/agenda.ts';
import type { Informer } from '../../model/client/informer.ts';
import type { World } from '../../model/environment/world.ts';
import { oneOfGroups, type Pick, type Strategy } from './strategies/strategy.ts';
import { Trigger } from './trigger.ts';

/**
 * Where a stall begins: at any `step`; at a `request`, which is then slow; at a `write`, which its sender's own watch
 * then does not show; or at a `disturbance`, which one watch does not show.
 */
export type Onset = 'step' | 'request' | 'write' | 'disturbance';

/** The sender's watch of the kind that its request is about. */
export function watchOfRequest({ item }: Task): Task | undefined {
  return item?.request && item.workQueue.process.informers.get(item.request.kind)?.deliverTask;
}

export class Stall {
  /** A task of the lane that is held. */
  task: Task | undefined;
  private readonly random: Random;
  private readonly watchesOnly: boolean;
  private readonly wholeProcess: boolean;
  /** A slow lane, as against a stopped one, takes a step now and then when all else is idle. */
  private readonly isSlow: boolean;
  private readonly onset: Onset;
  /** Lanes that it never begins on. */
  private readonly spared: ReadonlySet<string>;
  /** Present until the stall begins. */
  private trigger: Trigger | undefined;

  constructor(random: Random, kind: Strategy['stall'], onset: Onset, trigger: Trigger, spared: ReadonlySet<string>) {
    this.spared = spared;
    this.random = random;
    this.watchesOnly = kind === 'gap';
    this.onset = this.watchesOnly && onset === 'request' ? 'step' : onset;
    this.wholeProcess = kind === 'lag' && onset === 'step' && random(3) === 0;
    this.isSlow = kind === 'lag' && random(3) === 0;
    this.trigger = kind && trigger;
  }

  readonly allows = ({ lane, process }: Task): boolean =>
    !this.task || (this.wholeProcess ? process !== this.task.process : lane !== this.task.lane);

  /** Whether the stall begins with this task, which is then taken only if it is not the one that is held. */
  beginsAt(task: Task): boolean {
    const { trigger, onset } = this;
    if (!trigger || onset === 'disturbance') return false;
    const request = task.verb === 'send' ? task.item?.request : undefined;
    let held: Task | undefined;
    if (onset === 'step') held = this.watchesOnly && !task.informer ? undefined : task;
    else if (onset === 'request') held = request && task;
    else held = request && watchOfRequest(task);
    if (!held || !trigger.firesAt(task)) return false;
    this.task = held;
    this.trigger = undefined;
    return true;
  }

  /** Before a fault, on any watch that has seen something: the fault is then aimed at what that watch would show. */
  beforeFault(world: World): void {
    if (this.onset === 'disturbance' || this.random(4) === 0)
      this.beginOn(world, ({ cache }) => cache.objects.size > 0);
  }

  /** The user's operations cannot be aimed, so the watch is one that has news of it. */
  afterOperation(world: World): void {
    if (this.onset === 'disturbance') this.beginOn(world, ({ pending }) => pending.length > 0);
  }

  private beginOn({ processes }: World, suits: (informer: Informer) => boolean): void {
    if (!this.trigger?.isAwake) return;
    const informers = [...processes.values()]
      .flatMap((process) => [...process.informers.values()].filter(suits))
      .filter(({ deliverTask }) => !this.spared.has(deliverTask.lane));
    this.task = oneOfGroups(this.random, informers, ({ deliverTask }) => deliverTask.lane)?.deliverTask;
    if (this.task) this.trigger = undefined;
  }

  trickle(agenda: Agenda, pick: Pick): Task | undefined {
    return this.isSlow && this.random(2) === 0 ? pick(agenda, () => true) : undefined;
  }

  /** Those of the actions that touch what the held watch is behind on; failing that, its kind. */
  concerning(actions: readonly Action[]): Action[] {
    const informer = this.task?.informer;
    const ofKind = informer
      ? actions.filter(({ kind, subject }) => kind === informer.kind && subject !== undefined)
      : [];
    const pending = new Set(informer?.pending.map(({ key }) => key));
    const behind = ofKind.filter(({ subject }) => pending.has(subject ?? ''));
    return behind.length > 0 ? behind : ofKind;
  }

  end(): void {
    this.task = this.trigger = undefined;
  }
}
