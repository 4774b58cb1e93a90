// What goes into the loader and what comes out.
import type { Scenario } from '../model/environment/scenario.ts';
import type { Place } from './input-error.ts';
import type { Entry } from './objects/admit.ts';
import type { ClusterOptions, EffortOptions, ScopeOptions } from './plain-options.ts';

/** A file or folder (`-` is standard input), YAML or JSON text, or objects. */
export type Input = string | Readonly<{ text: string; name?: string }> | Readonly<{ objects: readonly unknown[] }>;

/** How to search. These are not part of the scenario, and a trace does not need them. */
export interface SearchOptions extends EffortOptions {
  readonly out?: string;
}

/** What the flags say, and a Scenario document can say too. An option given here overrides the document. */
export interface ScenarioOptions extends ClusterOptions, ScopeOptions, SearchOptions {
  /** `--then`, `--upgrade` and `--do`, in order. */
  readonly steps?: readonly Readonly<{ then: Input } | { upgrade: Input } | { do: string }>[];
  readonly properties?: readonly string[];
  /** The file of the user's own controller. */
  readonly controller?: string;
  /** The file of the mocks that it calls. */
  readonly mock?: string;
  /** What starts the user's controller as a process of its own. */
  readonly command?: string;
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
  /** `isFaultsDefault`: an exhaustive search was given no `maxFaults`, and may stop short of the default. */
  readonly search: SearchOptions & Readonly<{ isFaultsDefault?: boolean; namedProperties?: readonly string[] }>;
  readonly notices: readonly Notice[];
  readonly unmodelled: readonly Unmodelled[];
  /** Where each object stands in the input, by id. */
  readonly places: ReadonlyMap<string, Place>;
  /** Every object as it was written, those of later steps last. */
  readonly written: readonly Pick<Entry, 'object' | 'placeOf'>[];
  readonly deschedulerPolicy?: Pick<Entry, 'placeOf'>;
}
