// Picks the model's next step so that its free choices fall as they did in a real run: the order of events, ties
// between nodes, and the generated names that settle ties between pods. It can only pick what the model allows.
import type { Action, Random } from '../../model/client/actions.ts';
import { fairTask, type Task } from '../../model/client/agenda.ts';
import { actionOf } from '../../model/client/tasks.ts';
import type { World } from '../../model/environment/world.ts';
import { EVICTION } from '../../model/kubelet/memory.ts';
import { hashText } from '../../model/objects/equality.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { SCHEDULER } from '../../model/scheduler/scheduler.ts';
import type { Happening, PodLog } from './pod-log.ts';

interface RealEvent {
  readonly pod: string;
  readonly happening: Happening;
  readonly node: string | undefined;
  /** Its place in the whole run. */
  readonly index: number;
}

/** A real run's events, by `ID HAPPENING`. */
export type Guide = ReadonlyMap<string, RealEvent>;

const eventKey = (text: string): string => text.split(' ', 2).join(' ');

export function guideOf(events: readonly string[]): Guide {
  return new Map(
    events.map((text, index) => {
      const [pod = '', happening, node] = text.split(' ');
      return [eventKey(text), { pod, happening: happening as Happening, node, index }];
    }),
  );
}

const NEVER_DELETED = 90_000;

/** Attempt 0 has no lag beyond what the real order shows. Each later one lets other components lag, at random. */
export class Steering {
  readonly random: Random | undefined;
  /** Whether each pod went where the real one of its id did. If not, the real run is a poor guide from here on. */
  isFaithful = true;
  private readonly guide: Guide;
  private readonly log: PodLog;
  private readonly attempt: number;
  /** The real events up to this checkpoint that the model has yet to match. */
  private readonly awaited = new Map<string, RealEvent>();
  private cursor: number;

  constructor(guide: Guide, events: readonly string[], log: PodLog, attempt: number) {
    this.guide = guide;
    this.log = log;
    this.attempt = attempt;
    for (const key of events.map(eventKey)) {
      const event = guide.get(key);
      if (event) this.awaited.set(key, event);
    }
    this.cursor = [...this.awaited.values()][0]?.index ?? 0;
    let draws = 0;
    this.random = attempt === 0 ? undefined : (bound) => this.draw(String(draws++), bound);
  }

  happened(text: string): void {
    const event = this.awaited.get(eventKey(text));
    if (event) this.cursor = Math.max(this.cursor, event.index + 1);
    if (event?.happening === 'bound' && !text.endsWith(` ${event.node}`)) this.isFaithful = false;
    this.awaited.delete(eventKey(text));
  }

  /** How late the user's line takes effect. */
  delay(most: number): number {
    return most > 0 && this.tends('to start late', 2) ? this.draw('delay', most) : 0;
  }

  /** Nothing if the model is idle, or should let a timer fire first, which `timerIsNear` allows. */
  next({ agenda }: World, timerIsNear: boolean): Action | undefined {
    const pick = (allowed: (task: Task) => boolean): Task | undefined => {
      if (!this.random || !this.tends('to shuffle', 2)) return fairTask(agenda, allowed);
      const tasks = agenda.tasks.filter(allowed);
      return tasks.length > 0 ? tasks[this.random(tasks.length)] : undefined;
    };
    const turn = (task: Task): number => this.eventOf(task)?.index ?? -1;
    let task =
      pick((each) => turn(each) < 0 && !this.lags(each)) ??
      fairTask(agenda, (each) => turn(each) >= 0 && turn(each) <= this.cursor);
    // A component can lag so far that a timer's sync reads its stale cache.
    if (!task && timerIsNear && this.tends('to dawdle', 3) && this.random?.(3) === 0) return undefined;
    task ??= pick((each) => turn(each) < 0);
    if (!task && !(timerIsNear && !this.tends('to hurry', 2)))
      task = agenda.tasks.toSorted((a, b) => turn(a) - turn(b))[0];
    if (!task) return undefined;
    const action = actionOf(task, this.choiceFor(task));
    // A step makes one choice. This one names the pod, and the reply's may say which pod is next.
    return action.verb === 'send' && task.item?.request?.verb === 'create' ? { ...action, verb: 'commit' } : action;
  }

  private draw(what: string, bound: number): number {
    return hashText(`${this.attempt} ${what}`) % bound;
  }

  /** Fixed for the attempt. */
  private tends(what: string, oneIn: number): boolean {
    return this.attempt > 0 && this.draw(what, oneIn) === 0;
  }

  private lags({ lane, item }: Task): boolean {
    if (item && item.stage !== 'sync') return false;
    if (!this.tends('to waver', 2)) return this.tends(lane, item ? 2 : 6);
    return this.tends(`${lane} ${this.cursor}`, item ? 2 : 6);
  }

  private first(key: string, ...happenings: Happening[]): RealEvent | undefined {
    const id = this.log.idOf(key);
    for (const happening of happenings) {
      const event = this.awaited.get(`${id} ${happening}`);
      if (event) return event;
    }
    return undefined;
  }

  /** The real event that this task would bring about. */
  private eventOf({ item, process, informer }: Task): RealEvent | undefined {
    if (process === SCHEDULER && informer?.kind === 'Pod' && informer.pending[0]?.type === 'ADDED') {
      // A pod that the scheduler saw too soon could overtake one of lower priority.
      const decisions = informer.pending.flatMap(({ key }) => this.first(key, 'refused', 'bound') ?? []);
      return this.tends('to look early', 3) ? undefined : decisions.sort((a, b) => a.index - b.index)[0];
    }
    if (!item) return undefined;
    if (item.stage === 'sync') {
      // The scheduler decides some time before its write shows.
      const decidesLate = process === SCHEDULER && !this.tends('to decide early', 3) && !this.tends(item.key, 6);
      return decidesLate ? this.first(item.key, 'refused', 'bound') : undefined;
    }
    const { request } = item;
    if (item.stage !== 'send' || request?.kind !== 'Pod' || request.verb === 'list') return undefined;
    if (request.verb === 'create') return this.awaited.get(`${this.log.nextId(request.object as Pod)} created`);
    if (request.verb === 'bind') return this.first(request.key, 'bound');
    if (request.verb === 'delete' || request.verb === 'evict') return this.first(request.key, 'deleted', 'gone');
    const isKubelet = item.workQueue.controller.name === 'kubelet';
    return isKubelet && request.verb !== 'get' ? this.first(request.key, 'started', 'ended') : undefined;
  }

  private choiceFor({ item, process }: Task): string | undefined {
    if (!item) return undefined;
    const real = (id: string | undefined, happening: Happening): RealEvent | undefined =>
      this.guide.get(`${id} ${happening}`);
    const upcoming = (happening: Happening, wanted: (pod: string) => boolean): string | undefined =>
      [...this.awaited.values()].find((event) => event.happening === happening && wanted(event.pod))?.pod;
    const { request, key, workQueue } = item;
    if (process === SCHEDULER) return (this.first(key, 'nominated') ?? real(this.log.idOf(key), 'bound'))?.node;
    if (item.stage === 'send' && request?.verb === 'create' && request.kind === 'Pod') {
      // Where all else is equal the model deletes pods in the order of their names.
      const id = this.log.nextId(request.object as Pod);
      const created = real(id, 'created');
      return created && String(real(id, 'deleted')?.index ?? NEVER_DELETED + created.index).padStart(5, '0');
    }
    if (key === EVICTION) {
      const id = upcoming('ended', (pod) => process.endsWith(`/${real(pod, 'bound')?.node}`));
      return id && this.log.keyOf(id);
    }
    const isOwn = (pod: string): boolean => pod.startsWith(`${key.replace('default/', '')}-`);
    // Which pod of a batch is first.
    if (!workQueue.actor.startsWith('daemonset')) return upcoming('created', isOwn)?.replace(/^.*\/|(-\*)?:\d+$/g, '');
    // Which node a DaemonSet turns to.
    const touched = [...this.awaited.values()].find(
      ({ pod, happening }) => isOwn(pod) && (happening === 'created' || happening === 'deleted'),
    );
    return touched && /@(.*):/.exec(touched.pod)?.[1];
  }
}
