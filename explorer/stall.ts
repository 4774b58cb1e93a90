// Holds one watch, one controller or one whole process back while the rest of the cluster goes on.
import type { Action, Random } from '../model/client/actions.ts';
import type { Agenda, Task } from '../model/client/agenda.ts';
import type { World } from '../model/environment/world.ts';
import { oneOfGroups, type Pick, type Strategy } from './strategies/strategy.ts';
import { Trigger } from './trigger.ts';

export class Stall {
  /** A task of the lane that is held. */
  task: Task | undefined;
  private readonly random: Random;
  private readonly watchesOnly: boolean;
  private readonly wholeProcess: boolean;
  /** A slow lane, as against a stopped one, takes a step now and then when all else is idle. */
  private readonly isSlow: boolean;
  /** Present until the stall begins. */
  private trigger: Trigger | undefined;

  constructor(random: Random, kind: Strategy['stall']) {
    this.random = random;
    this.watchesOnly = kind === 'gap';
    this.wholeProcess = kind === 'lag' && random(5) === 0;
    this.isSlow = kind === 'lag' && random(2) === 0;
    this.trigger = kind && new Trigger(random);
  }

  readonly allows = ({ lane, process }: Task): boolean =>
    !this.task || (this.wholeProcess ? process !== this.task.process : lane !== this.task.lane);

  /** Whether the stall begins with this task, which is then not taken. */
  beginsAt(task: Task): boolean {
    if (!this.trigger || (this.watchesOnly && !task.informer) || !this.trigger.firesAt(task)) return false;
    [this.task, this.trigger] = [task, undefined];
    return true;
  }

  /** Begins on any watch that has seen something, as it must in a cluster at rest. */
  beginAnywhere({ processes }: World): void {
    if (!this.trigger) return;
    const informers = [...processes.values()].flatMap((process) => [...process.informers.values()]);
    const tasks = informers.filter(({ cache }) => cache.objects.size > 0).map(({ deliverTask }) => deliverTask);
    [this.task, this.trigger] = [oneOfGroups(this.random, tasks, ({ lane }) => lane), undefined];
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
