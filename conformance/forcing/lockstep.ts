// Follows single steps of the trace, while the proxies hold back everything else.
import { isRemoval } from '../../model/client/informer.ts';
import { actionOf } from '../../model/client/tasks.ts';
import { Obstacle } from './obstacle.ts';
import type { Sight } from './outline.ts';
import type { CueOf } from './script.ts';
import { Showing } from './showing.ts';
import { MAY, MUST, SHOULD, type Stage } from './stage.ts';
import { followWrite } from './writing.ts';

export class Lockstep {
  /** Real time that a control-plane timer may still need. It lengthens the wait for the next write. */
  owed = 0;
  readonly showing: Showing;
  private readonly stage: Stage;

  constructor(stage: Stage) {
    this.stage = stage;
    this.showing = new Showing(stage);
  }

  async decide({ process, actor, writes }: CueOf<'decide'>): Promise<void> {
    await this.showing.catchUp(process);
    await this.stage.within(writes ? SHOULD : MAY, () => this.stage.parkedBy(process, actor).length > 0);
  }

  async write(cue: CueOf<'write'>): Promise<void> {
    await followWrite(this.stage, this.showing, cue, this.owed);
    if (cue.effect) this.owed = 0;
  }

  async break({ step, process, kind, lost, queued }: CueOf<'break'>): Promise<void> {
    await this.showing.catchUp(process);
    const lane = this.stage.proxy(process).lane(kind);
    if (!lane?.used) return this.stage.deviate(step, `the ${process}'s ${kind} watch cannot be broken`);
    await this.stage.within(SHOULD, () => lane.pending.length >= Math.min(1, lost + queued));
    if (queued > 0) {
      lane.step(lost > 0 ? queued : Infinity);
      this.stage.deviate(step, `no proxy can keep events waiting inside the ${process}'s informer`);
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
    this.showing.forget(process);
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
      let count = await this.showing.eventsUntil(step, action.actor, sight, states, informer.cache.objects);
      while (count-- > 0) live.apply(actionOf(informer.deliverTask));
    } else {
      const taken = live.apply(
        action.subject ? { ...action, actor, subject: names.real(action.subject) } : { ...action, actor },
      );
      if (!taken && effects.length > 0) live.work((task) => task.process === actor && !task.informer);
    }
    await this.stage.awaitEffects(step, effects);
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
    if (following) await this.stage.awaitEffects(step, effects);
  }
}
