// Brings a real component's watches to where the model's are.
import { getObject } from '../../model/apiserver/store.ts';
import { type ApiObject, keyOf } from '../../model/objects/meta.ts';
import { describeSight, outline, type Sight } from './outline.ts';
import type { CueOf } from './script.ts';
import { SHOULD, type Stage } from './stage.ts';

type State = Omit<Sight, 'kind'>;

export class Showing {
  private readonly stage: Stage;
  /** A real controller acts on each event at once. So it gets its events together, when the model's next looks. */
  private due: CueOf<'show'>[] = [];
  /** The states that `refresh` showed before their cue. */
  private readonly early = new Set<string>();

  constructor(stage: Stage) {
    this.stage = stage;
  }

  add(cue: CueOf<'show'>): void {
    this.due.push(cue);
  }

  forget(process: string): void {
    this.due = this.due.filter((cue) => cue.process !== process);
  }

  /** Shows one component, or all, what the model's has seen by now. */
  async catchUp(only?: string): Promise<void> {
    const cues = this.due.filter((cue) => (only ?? cue.process) === cue.process);
    this.due = this.due.filter((cue) => !cues.includes(cue));
    for (const { step, process, sight } of cues) {
      const lane = this.stage.proxy(process).lane(sight.kind);
      if (!lane?.used) continue;
      const states = (): State[] =>
        lane.pending.map(({ type, object }) => ({
          key: keyOf(object),
          object: type === 'DELETED' ? undefined : object,
        }));
      const count = await this.eventsUntil(step, process, sight, states, lane.view);
      lane.step(count);
      this.stage.forced.events += count;
    }
  }

  /**
   * Shows a controller the latest version of an object over which it met a conflict that the model's did not.
   * The real Deployment controller meets one whenever it writes twice in a sync.
   */
  async refresh(process: string, kind: string, key: string): Promise<void> {
    const { stage } = this;
    const lane = stage.proxy(process).lane(kind);
    if (!lane) return;
    const count = (): number => lane.pending.findLastIndex(({ object }) => keyOf(object) === key) + 1;
    const isFresh = (): boolean =>
      lane.view.get(key)?.metadata.resourceVersion ===
      getObject(stage.live.world.store, kind, key)?.metadata.resourceVersion;
    await stage.within(SHOULD, () => count() > 0 || isFresh());
    for (const { object } of lane.pending.slice(0, count()))
      this.early.add(`${process} ${keyOf(object)} ${outline(object)}`);
    stage.forced.events += count();
    lane.step(count());
  }

  /** How many of a watch's pending events lead up to `sight`. */
  async eventsUntil(
    step: number,
    process: string,
    sight: Sight,
    pending: () => readonly State[],
    seen: ReadonlyMap<string, ApiObject>,
  ): Promise<number> {
    const { stage } = this;
    const key = stage.names.real(sight.key);
    const wanted = outline(sight.object);
    if (this.early.delete(`${process} ${key} ${wanted}`)) return 0;
    // An outline says nothing of a workload's template.
    const generation = (stage.isExact && sight.kind !== 'Pod' && sight.object?.metadata.generation) || 0;
    const isWanted = ({ object }: State): boolean =>
      outline(object) === wanted && (object?.metadata.generation ?? 0) >= generation;
    const count = (): number => pending().findIndex((each) => each.key === key && isWanted(each)) + 1;
    const isLost = stage.hasMissed(sight);
    if (count() === 0 && !isLost) await stage.within(SHOULD, () => count() > 0);
    if (count() > 0 || outline(seen.get(key)) === wanted) return count();
    if (!isLost) stage.deviate(step, `the ${process}'s watch had no event with ${describeSight(sight)}`, sight);
    return pending().findLastIndex((each) => each.key === key) + 1;
  }
}
