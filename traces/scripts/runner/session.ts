// The cluster of one script. It runs without lag but for what the script holds back, and its clock moves only when told.
import { LoopWatch } from '../../../run/loops.ts';
import { parseLine } from '../../../manifests/lines/parse-line.ts';
import { LineError } from '../../../manifests/lines/words.ts';
import { loadScenario } from '../../../manifests/load.ts';
import type { Place } from '../../../manifests/input-error.ts';
import { assemble, createWorld } from '../../../model/assembly.ts';
import { type Action, openChoice } from '../../../model/client/actions.ts';
import { fairTask, type Task } from '../../../model/client/agenda.ts';
import type { Fact } from '../../../model/client/facts.ts';
import { actionOf } from '../../../model/client/tasks.ts';
import { objectsOf, type Operation } from '../../../model/environment/operations/operation.ts';
import { wakeDependents } from '../../../model/environment/dependencies.ts';
import { perform } from '../../../model/environment/operations/perform.ts';
import { USER, type World } from '../../../model/environment/world.ts';
import type { ApiObject } from '../../../model/objects/meta.ts';
import { ADVANCE, apply, isDue, SETTLE_HORIZON } from '../../../model/transitions.ts';
import { remarksOn } from '../../../report/wording/index.ts';
import { describeFailedOperation } from '../../../report/wording/kubectl.ts';
import type { Remark } from '../../../report/wording/remark.ts';
import type { Script } from './format.ts';
import { Nicknames } from './nicknames.ts';

export interface Entry {
  readonly time: number;
  readonly action: Action;
  readonly facts: readonly Fact[];
  readonly remarks: readonly Remark[];
}

const MOST_STEPS = 20_000;

export class Session {
  readonly world: World;
  readonly nicknames = new Nicknames();
  /** The steps since the script last looked at the cluster and then went on. */
  log: Entry[] = [];
  /** What the current command prints. */
  private said: string[] = [];
  private readonly held = new Set<string>();
  private readonly files = new Map<string, readonly ApiObject[]>();
  private readonly done: Operation[] = [];

  constructor({ file, manifests, files }: Script) {
    // As steps, the files are checked, and their kinds get controllers. The script does them when it chooses.
    const steps = [...files].map(([name, text]) => ({ then: { text, name } }));
    const { scenario } = loadScenario([{ text: manifests, name: file }], { steps });
    [...files.keys()].forEach((name, index) => {
      const operation = scenario.operations[index];
      if (operation) this.files.set(name, objectsOf(operation));
    });
    this.world = createWorld(assemble(scenario));
    this.record({ actor: USER, verb: 'do', subject: 'boot' });
  }

  /** Does a `--do` line and all that follows from it. */
  do(line: string, place: Place): string[] {
    const { world } = this;
    const operation = parseLine(this.nicknames.expand(line), {
      place,
      namespace: 'default',
      objects: [...world.config.scenario.objects, ...this.done.flatMap(objectsOf)],
      earlier: [...this.done],
      anythingMayExist: true,
      readFile: (name) => {
        const objects = this.files.get(name);
        if (!objects) throw new LineError(`the script has no section "-- ${name} --"`);
        return objects;
      },
    });
    this.done.push(operation);
    world.facts = [];
    perform(world, operation, openChoice());
    wakeDependents(world);
    this.record({ actor: USER, verb: 'do', subject: line });
    return this.run(operation.verb === 'settle' ? SETTLE_HORIZON : 0);
  }

  /** `lane` is a process, a controller, or a process and the kind of one of its watches. */
  hold(lane: string): void {
    const [name = '', kind] = lane.split(' ');
    const { processes, workQueues } = this.world;
    if (kind ? !processes.get(name)?.informers.has(kind) : !processes.has(name) && !workQueues.has(name))
      throw new LineError(`there is no component or watch "${lane}"`);
    this.held.add(lane);
  }

  release(lane: string): string[] {
    if (!this.held.delete(lane)) throw new LineError(`"${lane}" is not held`);
    return this.run();
  }

  /** Until nothing is due within `horizon`. At each reading of the clock, a loop runs until it has repeated itself. */
  run(horizon = 0): string[] {
    const { world, held } = this;
    const isFree = ({ lane, process }: Task): boolean => !held.has(lane) && !held.has(process);
    let watch = new LoopWatch();
    let looping = false;
    for (let steps = 0; steps < MOST_STEPS; steps++) {
      const task = looping ? undefined : fairTask(world.agenda, isFree);
      if (!task && world.waitUntil === undefined && (looping || !isDue(world, horizon)))
        return [...this.said.splice(0), ...(looping ? ['(still looping)'] : [])];
      const action = task ? actionOf(task) : ADVANCE;
      apply(world, action);
      this.record(action);
      if (!task) {
        watch = new LoopWatch();
        looping = false;
      }
      for (const fact of world.facts) if (fact.type === 'write' && watch.observe(world, fact, steps)) looping = true;
    }
    throw new LineError(`the cluster has not come to rest after ${MOST_STEPS} steps`);
  }

  private record(action: Action): void {
    const { world } = this;
    const { facts } = world;
    for (const fact of facts) {
      if (fact.type === 'operation-failed') this.said.push(describeFailedOperation(fact));
      if (fact.type === 'write' && fact.change.next && !fact.change.previous) this.nicknames.learn(fact.change.next);
    }
    this.log.push({ time: world.now, action, facts, remarks: remarksOn({ world, action, facts }) });
  }
}
