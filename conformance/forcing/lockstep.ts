// Follows single steps of the trace, while the proxies hold back everything else.
import { describeId } from '../../invariants/wording.ts';
import { isRemoval } from '../../model/client/informer.ts';
import { actionOf } from '../../model/client/tasks.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';
import { SECOND } from '../../model/objects/time.ts';
import { Obstacle } from './obstacle.ts';
import { outline } from './outline.ts';
import type { Parked, Write } from './proxy.ts';
import type { CueOf, Sight } from './script.ts';
import { actorOf } from './senders.ts';
import type { Stage } from './stage.ts';

/** How long to wait for what must come, for what should, and for what may. Only a miss takes that long. */
const MUST = 20 * SECOND;
const SHOULD = 3 * SECOND;
const MAY = SECOND / 4;

const isEdit = ({ verb }: Write): boolean => verb === 'update' || verb === 'patch';
const describeSight = ({ kind, key, object }: Sight): string => `${describeId(`${kind}/${key}`)} (${outline(object)})`;

function describeWrite({ request, effect }: CueOf<'write'>): string {
  const key = effect?.key ?? ('key' in request ? request.key : keyOf(request.object));
  return `${request.verb} ${describeId(`${request.kind}/${key}`)}`;
}

export class Lockstep {
  /** Real time that a control-plane timer may still need. It lengthens the wait for the next write. */
  owed = 0;
  private readonly stage: Stage;
  /** A real controller acts on each event at once. So it gets its events together, when the model's next looks. */
  private unshown: CueOf<'show'>[] = [];

  constructor(stage: Stage) {
    this.stage = stage;
  }

  show(cue: CueOf<'show'>): void {
    this.unshown.push(cue);
  }

  /** Shows one component, or all, what the model's has seen by now. */
  async catchUp(process?: string): Promise<void> {
    const due = this.unshown.filter((cue) => (process ?? cue.process) === cue.process);
    this.unshown = this.unshown.filter((cue) => !due.includes(cue));
    for (const { step, process, sight } of due) {
      const lane = this.stage.proxy(process).lane(sight.kind);
      if (!lane?.used) continue;
      const states = (): Omit<Sight, 'kind'>[] =>
        lane.pending.map(({ type, object }) => ({
          key: keyOf(object),
          object: type === 'DELETED' ? undefined : object,
        }));
      const count = await this.eventsUntil(step, process, sight, states, lane.view);
      lane.step(count);
      this.stage.forced.events += count;
    }
  }

  async decide({ process, actor, writes }: CueOf<'decide'>): Promise<void> {
    await this.catchUp(process);
    await this.stage.within(writes ? SHOULD : MAY, () => this.parkedBy(process, actor).length > 0);
  }

  async write(cue: CueOf<'write'>): Promise<void> {
    const { stage } = this;
    const { step, process, actor, request, fate, effect } = cue;
    const isFirm = fate !== undefined || (effect !== undefined && !isEdit(request));
    const isDone = (): boolean => !isFirm && effect !== undefined && stage.shows(effect);
    const deadline = Date.now() + (isFirm ? MUST + this.owed : effect ? SHOULD + this.owed : MAY);
    const find = (): Parked | undefined => {
      const parked = this.parkedBy(process, actor);
      // An edit that the model made earlier, later or not at all may be keeping the controller from this one.
      return (
        parked.find((each) => this.matches(each.request, request)) ??
        parked.find((each) => (effect !== undefined || isFirm ? isEdit(each.request) : false))
      );
    };
    while (await stage.within(deadline - Date.now(), () => isDone() || find() !== undefined)) {
      const parked = find();
      if (isDone() || !parked) return;
      const isSought = this.matches(parked.request, request);
      if (isSought) this.castNode(step, request, parked.request);
      const reply = await parked.release(isSought ? fate : undefined);
      stage.forced[isSought && fate ? 'failed' : 'writes']++;
      if (!isSought) continue;
      if (!effect) return;
      this.owed = 0;
      if (request.verb === 'create' && reply.ok && effect.object)
        stage.names.pair(effect.object, reply.value as ApiObject);
      if (reply.ok && (await stage.within(isFirm ? SHOULD : MAY, () => stage.shows(effect)))) return;
      if (isFirm && (reply.ok || fate)) break;
      if (Date.now() > deadline) break;
    }
    if (isFirm && !(effect && stage.shows(effect)))
      throw new Obstacle(step, `the real ${actor} did not ${describeWrite(cue)}`);
    if (!isFirm && effect) this.deviate(step, `the real ${actor} did not write ${describeSight(effect)}`);
  }

  async break({ step, process, kind, lost, queued }: CueOf<'break'>): Promise<void> {
    await this.catchUp(process);
    const lane = this.stage.proxy(process).lane(kind);
    if (!lane?.used) return this.deviate(step, `the ${process}'s ${kind} watch cannot be broken`);
    await this.stage.within(SHOULD, () => lane.pending.length >= Math.min(1, lost + queued));
    if (queued > 0) {
      lane.step(lost > 0 ? queued : Infinity);
      this.deviate(step, `no proxy can keep events waiting inside the ${process}'s informer`);
    }
    this.stage.forced.lost += lane.pending.length;
    lane.break();
  }

  async relist({ step, process, kind }: CueOf<'relist'>): Promise<void> {
    const lane = this.stage.proxy(process).lane(kind);
    if (!lane?.used) return;
    lane.allowRelist();
    if (!(await this.stage.within(MUST, () => lane.isWatching)))
      throw new Obstacle(step, `the real ${process} did not list every ${kind} again`);
  }

  async restart({ process }: CueOf<'restart'>): Promise<void> {
    this.unshown = this.unshown.filter((cue) => cue.process !== process);
    this.stage.forced.restarts++;
    await this.stage.restart(process);
  }

  async standIn({ step, action, sight, effects }: CueOf<'stand-in'>): Promise<void> {
    const { live, names } = this.stage;
    const actor = names.actor(action.actor);
    const informer = sight && live.world.processes.get(actor)?.informers.get(sight.kind);
    if (sight && informer) {
      const states = (): Omit<Sight, 'kind'>[] =>
        informer.pending.map((delta) => ({ key: delta.key, object: isRemoval(delta) ? undefined : delta.object }));
      let count = await this.eventsUntil(step, action.actor, sight, states, informer.cache.objects);
      while (count-- > 0) live.apply(actionOf(informer.deliverTask));
    } else {
      const taken = live.apply({ ...action, actor, subject: action.subject && names.real(action.subject) });
      if (!taken && effects.length > 0) live.work((task) => task.process === actor && !task.informer);
    }
    await this.awaitEffects(step, effects);
  }

  /** With `following`, the real objects are expected to be as the model's. */
  async act({ step, action, effects }: CueOf<'act'>, following: boolean): Promise<void> {
    const { live, names } = this.stage;
    const real = names.action(action);
    const take = (): boolean => {
      if (!following) live.work();
      return live.apply(real) !== undefined;
    };
    if (!(await this.stage.within(SHOULD, take))) {
      const what = action.verb === 'do' ? `"${action.subject}"` : `${action.verb} ${action.subject ?? action.actor}`;
      throw new Obstacle(step, `${what} cannot happen in the state that the real cluster is in`);
    }
    if (following) await this.awaitEffects(step, effects);
  }

  private async awaitEffects(step: number, effects: readonly Sight[]): Promise<void> {
    for (const effect of effects) {
      if (!(await this.stage.within(SHOULD, () => this.stage.shows(effect))))
        this.deviate(step, `the real store did not come to hold ${describeSight(effect)}`);
    }
  }

  /** How many of a watch's pending events lead up to `sight`. */
  private async eventsUntil(
    step: number,
    process: string,
    sight: Sight,
    pending: () => readonly Omit<Sight, 'kind'>[],
    seen: ReadonlyMap<string, ApiObject>,
  ): Promise<number> {
    const [key, wanted] = [this.stage.names.real(sight.key), outline(sight.object)];
    const count = (): number => pending().findIndex((each) => each.key === key && outline(each.object) === wanted) + 1;
    const hasSeen = outline(seen.get(key)) === wanted;
    if (count() > 0 || (await this.stage.within(hasSeen ? MAY : SHOULD, () => count() > 0)) || hasSeen) return count();
    this.deviate(step, `the ${process}'s watch had no event with ${describeSight(sight)}`);
    return pending().findLastIndex((each) => each.key === key) + 1;
  }

  private parkedBy(process: string, actor: string): Parked[] {
    return this.stage.proxy(process).parked.filter((parked) => actorOf(process, parked) === actor);
  }

  private matches(real: Write, model: Write): boolean {
    const { names } = this.stage;
    if (real.kind !== model.kind) return false;
    if (real.verb === 'create' || model.verb === 'create')
      return real.verb === 'create' && model.verb === 'create' && names.plays(real.object, model.object);
    const deed = (request: Write): string | undefined =>
      ('subresource' in request && request.subresource) || (isEdit(request) ? 'edit' : request.verb);
    return real.key === names.real(model.key) && deed(real) === deed(model);
  }

  private castNode(step: number, model: Write, real: Write): void {
    if (model.verb !== 'bind' || real.verb !== 'bind' || this.stage.names.pairNodes(model.node, real.node)) return;
    const wanted = this.stage.names.real(model.node);
    throw new Obstacle(
      step,
      `the real scheduler chose ${real.node} for ${describeId(`Pod/${model.key}`)}, not ${wanted}`,
      true,
    );
  }

  private deviate(step: number, reason: string): void {
    this.stage.deviations.push(new Obstacle(step, reason));
  }
}
