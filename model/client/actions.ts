// Actions, and the free choices made inside one.
import { present } from '../objects/assert.ts';

/** The ids of the faults, as keys. environment/faults/index.ts fills this in from its list. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface FaultIds {}
export type FaultId = keyof FaultIds;

/** Every action has the same fields, so that any of them can be read without knowing the verb. */
interface Named<Verb extends string> {
  readonly actor: string;
  readonly verb: Verb;
  readonly kind?: string;
  readonly subject?: string;
  /** A tie between nodes, a new object's name, or a fault's variant. */
  readonly choice?: string;
}
type OfKind<Kind = string> = Readonly<{ kind: Kind }>;
type OfSubject = Readonly<{ subject: string }>;

/** A process's informer of `kind` takes the next event, which is for the key `subject`, or lists again after a break. */
export type InformerAction = (Named<'deliver'> & OfKind & OfSubject) | (Named<'relist'> & OfKind);

/**
 * A controller works on the key `subject`. `sync` runs up to the first request, and `send` carries that out and runs
 * on to the next. `commit` only carries it out, and leaves the running on to a later `reply`.
 */
export type SyncAction = Named<'sync' | 'send' | 'commit' | 'reply'> & OfSubject;

/** The verb is the fault's id. What `kind`, `subject` and `choice` name is up to the fault. */
export type FaultAction = Named<FaultId>;

/**
 * One step of the world, as plain data. It never holds an index, a resourceVersion or a counter,
 * so removing one step from a trace does not rename the rest.
 */
export type Action =
  | InformerAction
  | SyncAction
  // The clock jumps to the next deadline, or to the informers' periodic resync.
  | Named<'advance' | 'resync'>
  // The user runs the next kubectl command, which is `subject`.
  | (Named<'do'> & OfSubject)
  | FaultAction
  // A lasting fault ends early.
  | (Named<'undo'> & OfKind<FaultId>)
  // A run's ending begins: faults stop coming, and then those that last are undone.
  | Named<'hold' | 'heal'>
  // Never enabled. In a schedule it stands for as many fair steps as bring the cluster to rest.
  | Named<'settle'>;

export type Verb = Action['verb'];

/** A record, so that a verb which is added above does not compile until it is here. */
const IS_NO_FAULT: Readonly<Record<Exclude<Verb, FaultId>, true>> = {
  deliver: true,
  relist: true,
  sync: true,
  send: true,
  commit: true,
  reply: true,
  advance: true,
  resync: true,
  do: true,
  undo: true,
  hold: true,
  heal: true,
  settle: true,
};

export function isFault(action: Action): action is FaultAction {
  return !Object.hasOwn(IS_NO_FAULT, action.verb);
}

export function sameAction(a: Action, b: Action): boolean {
  return (
    a.actor === b.actor && a.verb === b.verb && a.kind === b.kind && a.subject === b.subject && a.choice === b.choice
  );
}

/** A whole number below `bound`. */
export type Random = (bound: number) => number;

/** How one step's choice is made, and afterwards what it was. */
export interface Choice {
  /** Taken when it is among the options. */
  readonly wanted: string | undefined;
  /** Decides otherwise. Without it the first option is taken. */
  readonly random: Random | undefined;
  made: string | undefined;
  /** Absent for a name, which has no fixed options. */
  options: readonly string[] | undefined;
}

export function openChoice(wanted?: string, random?: Random): Choice {
  return { wanted, random, made: undefined, options: undefined };
}

/** An action records one choice; a second one in the same step takes its first option. */
export function choose(choice: Choice, options: readonly string[]): string {
  const first = present(options[0], 'an option to choose');
  if (choice.made !== undefined) return first;
  choice.options = options;
  const { wanted, random } = choice;
  if (wanted !== undefined && options.includes(wanted)) return (choice.made = wanted);
  return (choice.made = (random && options[random(options.length)]) ?? first);
}
