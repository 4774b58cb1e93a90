// Watches a replay, and words each step while the world that it left is still there to look at.
import { shortKey } from '../invariants/wording.ts';
import type { Action } from '../model/client/actions.ts';
import type { Fact } from '../model/client/facts.ts';
import { USER_CONTROLLER } from '../model/client/user-controller.ts';
import type { World } from '../model/environment/world.ts';
import { idOf, kindOf } from '../model/objects/kinds.ts';
import { controllerOf, makeKey } from '../model/objects/meta.ts';
import { SCHEDULER } from '../model/scheduler/scheduler.ts';
import { isDisturbance } from '../run/schedule.ts';
import { accountOf } from './account.ts';
import { type Lag, lagsOf } from './stale-views.ts';
import type { StoryStep } from './story.ts';
import { remarksOn } from './wording/index.ts';
import { actorName, nameOfId, type Remark, Weight } from './wording/remark.ts';

/** A step, with what folding needs to know of it. */
export interface Moment {
  readonly step: StoryStep;
  readonly remarks: readonly Remark[];

  /** The witness's watches that are behind after it. */
  readonly lags: readonly Lag[];
  /** For a sync: the watches of its process that were behind. */
  readonly readLags: readonly Lag[];
  /** No component has work left after it. */
  readonly idle: boolean;
}

const MOST_CLAUSES = 4;

/** The ending undoes a fault in the name of whoever brought it about. */
function actorOf({ actor }: Action, facts: readonly Fact[]): string {
  if (actor !== 'ending') return actorName(actor);
  return facts.find((fact) => fact.type === 'healed')?.action.actor ?? 'cluster';
}

function demoted(remark: Remark): Remark {
  return remark.inner && remark.weight > Weight.routine ? { ...remark, weight: (remark.weight - 1) as Weight } : remark;
}

/** For a step that left nothing worth a remark. */
function plainText({ verb, kind, subject = '' }: Action): string {
  if (verb === 'sync') return `syncs ${subject.split('/').length > 2 ? nameOfId(subject) : shortKey(subject)}`;
  if (verb === 'reply') return `gets its reply for ${shortKey(subject)}`;
  return [verb, kind, shortKey(subject)].filter(Boolean).join(' ');
}

function textOf(remarks: readonly Remark[], action: Action): string {
  const telling = remarks.some(({ weight }) => weight > Weight.routine);
  const texts = remarks.filter(({ weight }) => !telling || weight > Weight.routine).map(({ text }) => text);
  const clauses = [...new Set(texts)];
  if (clauses.length <= MOST_CLAUSES) return clauses.join('; ') || plainText(action);
  return `${clauses.slice(0, MOST_CLAUSES - 1).join('; ')}; and ${clauses.length - MOST_CLAUSES + 1} more changes`;
}

export class Narrator {
  /** One for each step after the boot. */
  readonly moments: Moment[] = [];
  /** Each object's controller, by id. */
  readonly owners = new Map<string, string>();
  private readonly witness: string | undefined;

  constructor(witness: string | undefined) {
    this.witness = witness;
  }

  observe(world: World, action: Action | undefined): void {
    const { facts } = world;
    for (const fact of facts) this.learnOwner(fact);
    if (!action) return;
    const process = world.workQueues.get(action.actor)?.process.name ?? action.actor;
    const remarks = remarksOn({ world, action, facts }).map((remark) =>
      this.watches(process, remark) ? remark : demoted(remark),
    );
    const load = this.witness === SCHEDULER ? remarks.findLast((remark) => remark.load)?.load : undefined;
    const output = facts.flatMap((fact) => (fact.type === 'controller-printed' ? fact.text.split('\n') : []));
    this.moments.push({
      step: {
        number: this.moments.length + 1,
        time: world.now - world.config.scenario.start,
        actor: actorOf(action, facts),
        text: textOf(remarks, action),
        disturbs: isDisturbance(action) || facts.some(({ type }) => type === 'healed'),
        account: load && accountOf(world, load.node, load.pod),
        ...(output.length > 0 && { output }),
        action,
        facts,
      },
      remarks,

      lags: this.witness === undefined ? [] : lagsOf(world, this.witness),
      readLags: action.verb === 'sync' ? lagsOf(world, process) : [],
      idle: world.agenda.tasks.length === 0,
    });
  }

  /** Whether what happens inside the process is part of the story. To most, a pod that comes up is no news. */
  private watches(process: string, { comesUp }: Remark): boolean {
    return process === this.witness && (!comesUp || process === SCHEDULER || process === USER_CONTROLLER);
  }

  private learnOwner(fact: Fact): void {
    const object = fact.type === 'write' ? (fact.change.next ?? fact.change.previous) : undefined;
    const owner = object && controllerOf(object);
    if (owner) this.owners.set(idOf(object), `${kindOf(owner)}/${makeKey(object.metadata.namespace, owner.name)}`);
  }
}
