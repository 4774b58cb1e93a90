import type { Component } from '../client/controller.ts';
import type { ManagerOptions } from '../controllers/definition.ts';
import type { Setting } from '../objects/settings.ts';

/** A controller that is no part of Kubernetes, but moves pods in many clusters. It runs as a process of its own. */
export interface Addon {
  /** Its process, and its actor in traces. */
  readonly name: string;
  readonly summary: string;
  /** What upstream does and the model does not. */
  readonly omits: string;
  readonly settings?: readonly Setting<unknown>[];
  /** The kinds that it creates. */
  readonly makes?: readonly string[];
  isWanted(input: Pick<ManagerOptions, 'objects' | 'settings'>): boolean;
  create(options: ManagerOptions): Component;
}
