// Actions, and the free choices made inside one.

/**
 * One step of the world, as plain data. It never holds an index, a resourceVersion or a counter,
 * so removing one step from a trace does not rename the rest.
 */
export interface Action {
  readonly actor: string;
  readonly verb: string;
  /** The kind that an informer's action concerns. */
  readonly kind?: string;
  /** Usually an object's key. */
  readonly subject?: string;
  /** A tie between nodes, a new object's name, or a fault's variant. */
  readonly choice?: string;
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
  const first = options[0] ?? '';
  if (choice.made !== undefined) return first;
  choice.options = options;
  const { wanted, random } = choice;
  if (wanted !== undefined && options.includes(wanted)) return (choice.made = wanted);
  return (choice.made = (random && options[random(options.length)]) ?? first);
}
