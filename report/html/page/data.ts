// What the page is given. It holds changes, never a world for each step, and its strings hold users' text unescaped.

/** Each step at which something changed, in order, with what it became. */
export type Track<T> = readonly (readonly [step: number, value: T])[];

/** In place of an index among an object's versions: it is not there. */
export const ABSENT = -1;

/** A side is null where the field is not set. */
export type FieldChange = readonly [path: string, before: string | null, after: string | null];

export interface Version {
  /** `Running on node-1` */
  readonly summary: string;
  /** Tells an object from an earlier one of its name. */
  readonly incarnation: number;
  /** From the version before, as indexes into `fields`. */
  readonly changes: readonly number[];
}

/** What a component's cache holds of an object. Null if it holds nothing, and rightly so. `nodes` says which kubelets. */
export type View = readonly [version: number, stale: 0 | 1, nodes?: string] | null;

export interface ObjectData {
  readonly kind: string;
  readonly name: string;
  /** The finding names it. */
  readonly involved: boolean;
  readonly versions: readonly Version[];
  readonly store: Track<number>;
  /** By the viewer's index. */
  readonly views: Readonly<Record<number, Track<View>>>;
}

/** A component with caches. All kubelets are one, as each watches only its own node and pods; a view names the node. */
export interface Viewer {
  readonly name: string;
  /** Its view is the one that mattered. */
  readonly witness: boolean;
  /** It never holds anything but Nodes, and is not worth a column. */
  readonly idle: boolean;
  /** `2 events behind`, or nothing when it has caught up. */
  readonly lag: Track<string>;
}

/** By resource. */
export type Amounts = Readonly<Record<string, readonly [amount: number, text: string]>>;

export interface Tally {
  readonly total: Amounts;
  /** Left out when there are too many to draw. */
  readonly pods?: readonly Readonly<{ name: string; uid: string; requests: Readonly<Record<string, number>> }>[];
}

export const COUNTERS = ['store', 'scheduler', 'kubelet'] as const;
export type Counter = (typeof COUNTERS)[number];

export interface NodeData {
  readonly name: string;
  readonly state: Track<string>;
  /** These are indexes into `tallies`. A component that is not running has `ABSENT`. */
  readonly allocatable: Track<number>;
  readonly counts: Readonly<Record<Counter, Track<number>>>;
}

/** The few that are worth showing at a step, as indexes, and how many there are. */
export interface Spotlight {
  readonly shown: Track<readonly number[]>;
  readonly total: Track<number>;
}

/** A version that a step wrote, or that a watch delivered in it. */
export type Touch = readonly [object: number, version: number, how: 'wrote' | 'saw'];

/** An entry of a cache that changed with no watch event. */
export type Refresh = readonly [object: number, viewer: number];

export interface StepData {
  readonly actor: string;
  readonly text: string;
  /** Cluster time since the start. */
  readonly time: string;
  readonly lane: number;
  readonly arrow?: 'request' | 'event' | 'reply';
  readonly failed?: boolean;
  readonly disturbs?: boolean;
  readonly requests?: readonly string[];
  readonly touches?: readonly Touch[];
  /** What became of whole caches, at a restart or a relist. */
  readonly caches?: string;
  readonly refreshes?: readonly Refresh[];
}

export type Stretch = Readonly<{ from: number; to: number }>;
export type Fold = Stretch & Readonly<{ summary: string }>;

export interface Outline {
  /** The number of the last step. */
  readonly last: number;
  /** In order. None crosses the start of the lap. */
  readonly folds: readonly Fold[];
  readonly lap?: Stretch;
  readonly failingStep?: number;
  readonly ending?: string;
}

export interface PageData extends Outline {
  readonly lanes: readonly string[];
  readonly serverLane: number;
  /** By number. Step 0 is the cluster as it starts. */
  readonly steps: readonly StepData[];
  readonly viewers: readonly Viewer[];
  readonly objects: readonly ObjectData[];
  readonly objectSpotlight: Spotlight;
  readonly fields: readonly FieldChange[];
  readonly nodes: readonly NodeData[];
  readonly nodeSpotlight: Spotlight;
  readonly tallies: readonly Tally[];
  /** The scarcest first. */
  readonly resources: readonly string[];
}

export function valueAt<T>(track: Track<T> | undefined, step: number): T | undefined {
  let low = 0;
  let high = track?.length ?? 0;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((track?.[middle]?.[0] ?? 0) <= step) low = middle + 1;
    else high = middle;
  }
  return track?.[low - 1]?.[1];
}
