// Judges one process's steps apart from the others'. A judgement is made once for each set of answers to what the
// properties asked about the rest: an object or a table of the store, and whether a watch has events on their way.
import type { Judge, Property, Verdict } from '../../../invariants/property.ts';
import type { Store } from '../../../model/apiserver/store.ts';
import type { Fact } from '../../../model/client/facts.ts';
import type { World } from '../../../model/environment/world.ts';
import { copy } from '../../../model/fork.ts';
import { findingKey } from '../../../run/finding.ts';
import type { Census } from '../census.ts';
import { informersOf } from './cores.ts';
import type { Center } from './center.ts';
import type { Lag } from './lag.ts';
import type { Shared } from './shared.ts';
import { entry, type Values } from './values.ts';
import { judgesProcess } from './separable.ts';

/** What the properties remember of one process. There is one for each distinct memory. */
export interface Notes {
  readonly monitors: World['monitors'];
}

export interface Judgement {
  readonly notes: Notes;
  /** The keys of the failures. */
  readonly alarms: readonly string[];
}

/** A watch's place in its process, or a part of the store: with no `key` a table, and with no `kind` all of it. */
type Question = number | Readonly<{ kind?: string; key?: string }>;

/** The first judgement with these answers so far, which the next question splits. */
export interface Tree {
  question: Question | undefined;
  answers: unknown[];
  branches: Tree[];
  judgement: Judgement | undefined;
}

const NONE: never[] = [];

export const emptyTree = (): Tree => ({ question: undefined, answers: NONE, branches: NONE, judgement: undefined });

function answerTo(question: Question, center: Center, lag: Lag): unknown {
  if (typeof question === 'number') return (lag.counts[question] ?? 0) > 0;
  if (question.kind === undefined) return center;
  const objects = center.world.store.tables.get(question.kind)?.objects;
  return question.key === undefined ? objects : objects?.get(question.key);
}

/** Gives the keys of the failures, and updates the world's monitors. */
export function judgeFacts(
  checked: readonly Property[],
  world: World,
  facts: readonly Fact[],
  census: Census,
): string[] {
  const alarms: string[] = [];
  for (const fact of facts) {
    for (const { id, on } of checked) {
      const check = on?.[fact.type] as ((fact: Fact, judge: Judge<unknown>) => Verdict) | undefined;
      const verdict = check?.(fact, { world, state: world.monitors.get(id), exercised: () => census.exercise(id) });
      if (!verdict || !world.config.scenario.properties.includes(id)) continue;
      for (const violation of [verdict].flat()) alarms.push(findingKey({ ...violation, property: id }));
    }
  }
  return alarms;
}

export class ProcessJudge {
  readonly first: Notes;
  private readonly checked: readonly Property[];
  private readonly heard: ReadonlySet<string>;
  private readonly values: Values;
  private readonly census: Census;
  private readonly notes = new Map<number, Judgement>();
  private readonly questions = new Map<string, Question>();

  constructor(process: string, { booted, checked, values, census }: Shared) {
    this.checked = checked.filter((property) => judgesProcess(property, process));
    this.heard = new Set(this.checked.flatMap(({ on }) => Object.keys(on ?? {})));
    this.values = values;
    this.census = census;
    this.first = this.clean(copy(new Map(this.checked.map(({ id }) => [id, booted.monitors.get(id)])))).notes;
  }

  hears(type: Fact['type']): boolean {
    return this.heard.has(type);
  }

  /** The judgement that `tree` has for these circumstances, if it has one yet. */
  recall(tree: Tree | undefined, center: Center, lag: Lag): Judgement | undefined {
    while (tree?.question !== undefined)
      tree = tree.branches[tree.answers.indexOf(answerTo(tree.question, center, lag))];
    return tree?.judgement;
  }

  /** `world` holds the process after the step. Adds the judgement to `tree`. */
  decide(tree: Tree, world: World, facts: readonly Fact[], notes: Notes, center: Center, lag: Lag): Judgement {
    const asked = new Set<Question>();
    const monitors = copy(notes.monitors);
    const informers = informersOf(world);
    const queues = informers.map(({ pending }) => pending);
    informers.forEach((informer, place) => {
      const pending = new Counted(() => (queues[place]?.length || Number(answerTo(ask(place), center, lag))) as number);
      Object.assign(informer, { pending });
    });
    const ask = (question: Question): Question => (asked.add(question), question);
    const store = this.watched(center.world.store, ask);
    const alarms = judgeFacts(this.checked, { ...world, store, monitors }, facts, this.census);
    informers.forEach((informer, place) => Object.assign(informer, { pending: queues[place] }));

    for (const question of asked) {
      const answer = answerTo(question, center, lag);
      if (tree.question === undefined) Object.assign(tree, { question, answers: [answer], branches: [emptyTree()] });
      else if (!tree.answers.includes(answer)) tree.branches[tree.answers.push(answer) - 1] = emptyTree();
      tree = tree.branches[tree.answers.indexOf(answer)] as Tree;
    }
    const clean = this.clean(monitors);
    return (tree.judgement = alarms.length > 0 ? { notes: clean.notes, alarms } : clean);
  }

  private clean(monitors: World['monitors']): Judgement {
    const hash = this.values.hashMonitors(this.checked, monitors);
    return entry(this.notes, hash, () => ({ notes: { monitors }, alarms: NONE }));
  }

  /** The store, telling `ask` what is read of it. */
  private watched(store: Store, ask: (question: Question) => void): Store {
    const note = (kind?: string, key?: string): void =>
      ask(entry(this.questions, `${kind} ${key}`, () => ({ kind, key })));
    const only = <T extends object>(target: T, field: keyof T, value: unknown, otherwise: () => void): T =>
      new Proxy({} as T, {
        get(_, name) {
          if (name === field) return value;
          otherwise();
          const found: unknown = Reflect.get(target, name);
          return typeof found === 'function' ? (found as () => unknown).bind(target) : found;
        },
      });
    const table = (kind: string): unknown => {
      const real = store.tables.get(kind);
      if (!real) return void note(kind);
      const get = (key: string): unknown => (note(kind, key), real.objects.get(key));
      const whole = (): void => note(kind);
      return only(real, 'objects', only(real.objects, 'get', get, whole), whole);
    };
    return only(store, 'tables', only(store.tables, 'get', table, note), note);
  }
}

/** Stands in for a watch's events. */
class Counted {
  private readonly count: () => number;

  constructor(count: () => number) {
    this.count = count;
  }

  get length(): number {
    return this.count();
  }
}
