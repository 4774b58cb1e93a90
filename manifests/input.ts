// What goes into the loader and what comes out.
import type { Scenario } from '../model/environment/scenario.ts';
import type { Place } from './input-error.ts';
import type { Entry } from './objects/admit.ts';

/** A file or folder (`-` is standard input), YAML or JSON text, or objects. */
export type Input = string | Readonly<{ text: string; name?: string }> | Readonly<{ objects: readonly unknown[] }>;

/** How to search. These are not part of the scenario, and a trace does not need them. */
export interface SearchOptions {
  readonly runs?: number;
  /** A duration such as `30s`. */
  readonly time?: string;
  readonly seed?: number | 'random';
  readonly failFast?: boolean;
  readonly strict?: boolean;
  readonly workers?: number;
  readonly out?: string;
  /** Visit every state within the bounds instead of sampling. The `max` options below are for that. */
  readonly exhaustive?: boolean;
  readonly maxDelays?: number | 'all';
  readonly maxJumps?: number;
  readonly maxCreates?: number;
  readonly maxStates?: number;
}

/** What the flags say, and a Scenario document can say too. An option given here overrides the document. */
export interface ScenarioOptions extends SearchOptions {
  /** `--then` and `--do`, in order. */
  readonly steps?: readonly (Readonly<{ then: Input }> | Readonly<{ do: string }>)[];
  readonly nodes?: number;
  /** `cpu=4,memory=16Gi` */
  readonly nodeSize?: string;
  readonly namespace?: string;
  readonly kubernetes?: string;
  readonly set?: Readonly<Record<string, string>>;
  readonly bugs?: readonly string[];
  /** Fault ids, or one of `none`, `all` and `default`. */
  readonly faults?: readonly string[];
  readonly maxFaults?: number;
  readonly properties?: readonly string[];
  readonly skip?: readonly string[];
  /** `deploy/web`, `ns/shop` */
  readonly focus?: readonly string[];
  /** The file of the user's own controller. */
  readonly controller?: string;
  /** Paths that `same-end-state` leaves out. */
  readonly ignore?: readonly string[];
}

export interface Notice {
  /** A warning is probably a mistake; an assumption is something that the loader made up. */
  readonly level: 'warning' | 'note' | 'assumption';
  readonly message: string;
  readonly place?: Place;
}

export interface Unmodelled {
  /** The object's id. */
  readonly object: string;
  /** Null when the whole kind is not modelled. */
  readonly field: string | null;
  /** Whether it could change what happens to pods. `--strict` turns a pass into inconclusive for these. */
  readonly affectsBehaviour: boolean;
}

export interface Loaded {
  readonly scenario: Scenario;
  readonly search: SearchOptions;
  readonly notices: readonly Notice[];
  readonly unmodelled: readonly Unmodelled[];
  /** Where each object stands in the input, by id. */
  readonly places: ReadonlyMap<string, Place>;
  /** Every object as it was written, those of later steps last. */
  readonly written: readonly Pick<Entry, 'object' | 'placeOf'>[];
}
