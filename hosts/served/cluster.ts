// A world that follows the real clock, with no lag and no faults: its components act as soon as they have work.
import { type Change, changesSince, listObjects } from '../../model/apiserver/store.ts';
import { assemble, createWorld } from '../../model/assembly.ts';
import { fairTask } from '../../model/client/agenda.ts';
import { startProcess, stopProcess } from '../../model/client/process.ts';
import { actionOf } from '../../model/client/tasks.ts';
import { advanceClock } from '../../model/client/timers.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import { assumeMissingSetting } from '../../model/environment/assumed-objects.ts';
import { nextOperation } from '../../model/environment/operations/perform.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import type { World } from '../../model/environment/world.ts';
import { present } from '../../model/objects/assert.ts';
import { DEFINITION } from '../../model/objects/definitions.ts';
import { SECOND } from '../../model/objects/time.ts';
import { apply, nextDeadline, operationAction, SETTLE_HORIZON } from '../../model/transitions.ts';

export interface Listeners {
  /** Each write, in order. */
  onChange(change: Change): void;
  onWarning(message: string): void;
  /** The model is then in no known state, and takes no more steps. */
  onError(error: unknown): void;
}

/** Requests are answered between two such slices. */
const STEPS_AT_ONCE = 500;
/** The components have no rate limits, so a loop such as an eviction storm would fill the memory in a minute. */
const STEPS_BEFORE_SLOWING = 200_000;
const LONGEST_SLEEP = 60 * SECOND;

export class RunningCluster {
  readonly world: World;
  private readonly listeners: Listeners;
  /** A dump's times can lie ahead of this machine's clock. */
  private readonly offset: number;
  /** The revision that `onChange` has been told of. */
  private told: number;
  private hasNewKinds = false;
  private stepsSinceRest = 0;
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private isStopped = false;

  constructor(loaded: Scenario, listeners: Listeners) {
    const scenario = { ...loaded, start: Math.max(loaded.start, Date.now()) };
    // The loader has made up what the input lacks. What a client names later must exist, as on a real cluster.
    const { assumes } = assemble({
      ...scenario,
      settings: { ...scenario.settings, [assumeMissingSetting.name]: 'false' },
    });
    this.world = createWorld({ ...assemble(scenario), assumes });
    this.listeners = listeners;
    this.offset = scenario.start - Date.now();
    this.told = this.world.store.revision;
    this.work();
  }

  /** Does something to the world at the present time. The components react in a later turn. */
  act<T>(change: (world: World) => T): T {
    this.catchUp();
    try {
      return change(this.world);
    } finally {
      this.tell();
      if (this.stepsSinceRest < STEPS_BEFORE_SLOWING && this.hasWork()) this.sleep(0);
    }
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  private hasWork(): boolean {
    return this.hasNewKinds || this.world.agenda.tasks.length > 0;
  }

  private catchUp(): void {
    const { world } = this;
    world.facts = [];
    advanceClock(world, Math.max(world.now, Date.now() + this.offset));
    if (world.waitUntil !== undefined && world.waitUntil <= world.now) world.waitUntil = undefined;
  }

  private tell(): void {
    const { store } = this.world;
    for (const change of present(changesSince(store, this.told), 'the writes of one step')) {
      this.hasNewKinds ||= change.kind === DEFINITION && !change.previous;
      this.listeners.onChange(change);
    }
    this.told = store.revision;
  }

  /** The garbage collector and the namespace controller watch the kinds that there were when they started. */
  private discoverKinds(): void {
    const { world } = this;
    const { scenario } = world.config;
    const objects = [
      ...scenario.objects.filter(({ kind }) => kind !== DEFINITION),
      ...listObjects(world.store, DEFINITION),
    ];
    const manager = present(assemble({ ...scenario, objects }).components.get(CONTROLLER_MANAGER), CONTROLLER_MANAGER);
    stopProcess(world, CONTROLLER_MANAGER);
    startProcess(world, CONTROLLER_MANAGER, manager);
    this.hasNewKinds = false;
  }

  /** Gives whether there was one. The user's own lines wait until the components are idle. */
  private step(): boolean {
    const { world } = this;
    const task = fairTask(world.agenda);
    if (!task && nextOperation(world)?.verb === 'settle' && nextDeadline(world) - world.now <= SETTLE_HORIZON)
      return false;
    const action = task ? actionOf(task) : operationAction(world);
    if (!action || !apply(world, action)) return false;
    this.tell();
    return true;
  }

  private work(): void {
    this.timer = undefined;
    this.catchUp();
    if (this.hasNewKinds) this.discoverKinds();
    let steps = 0;
    while (steps < STEPS_AT_ONCE && this.step()) steps++;
    if (steps < STEPS_AT_ONCE) {
      this.stepsSinceRest = 0;
      return this.sleep(Math.min(nextDeadline(this.world) - this.world.now, LONGEST_SLEEP));
    }
    this.stepsSinceRest += steps;
    if (this.stepsSinceRest === STEPS_BEFORE_SLOWING)
      this.listeners.onWarning('the cluster does not come to rest, and is slowed down; `kubeweave check` can say why');
    this.sleep(this.stepsSinceRest < STEPS_BEFORE_SLOWING ? 0 : SECOND);
  }

  private sleep(delay: number): void {
    const dueAt = Date.now() + delay;
    // Were each request to set the timer anew, a busy client would keep the components from ever running.
    if (this.isStopped || (this.timer && this.dueAt <= dueAt)) return;
    clearTimeout(this.timer);
    this.dueAt = dueAt;
    this.timer = setTimeout(() => {
      try {
        this.work();
      } catch (error) {
        this.stop();
        this.listeners.onError(error);
      }
    }, delay);
  }
}
