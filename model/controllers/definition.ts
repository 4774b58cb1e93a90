import type { Cluster } from '../client/cluster.ts';
import type { Controller } from '../client/controller.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { Setting, Settings } from '../objects/settings.ts';

/** What a controller may know of a scenario before it starts. */
export interface ManagerOptions {
  readonly settings: Settings;
  /** Every kind that the scenario can come to hold. */
  readonly kinds: readonly string[];
  /** All that the user brings, at the start or later. */
  readonly objects: readonly ApiObject[];
  /** The kinds whose objects the user's steps or controller can add, delete, annotate or patch. */
  readonly touched: readonly string[];
  /** UIDs of owners that the input refers to but does not hold, and that are taken to exist. */
  readonly assumedOwners: readonly string[];
}

/** A controller of the controller manager. `Policies` holds the named rules that a defect or an older release replaces. */
export interface ControllerDefinition<Policies> {
  /** Upstream's name, as `--set controllers=` takes it; the suffix `-controller` is optional there. */
  readonly name: string;
  /** Older names, such as `podgc`. */
  readonly aliases?: readonly string[];
  readonly summary: string;
  /** What upstream does and the model does not. */
  readonly omits?: string;
  readonly offByDefault?: boolean;
  readonly settings?: readonly Setting<unknown>[];
  /** It is started only if the scenario can hold one of these kinds, so that it costs nothing otherwise. */
  readonly needs?: readonly string[];
  /** The same, where kinds do not tell. */
  hasWork?(surroundings: ManagerOptions, policies: Policies): boolean;
  /** Stores what it would have written long before the run began, so that this takes no steps. */
  atBoot?(cluster: Cluster, surroundings: ManagerOptions, policies: Policies): void;
  /** The kinds that it creates. */
  readonly makes?: readonly string[];
  create(policies: Policies, surroundings: ManagerOptions): Controller;
}
