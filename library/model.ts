// The model as three pure functions, for a search of the user's own.
import { InputError } from '../manifests/input-error.ts';
import type { ScopeOptions } from '../manifests/plain-options.ts';
import { assemble, createWorld } from '../model/assembly.ts';
import type { Action as ModelAction } from '../model/client/actions.ts';
import type { World } from '../model/environment/world.ts';
import * as model from '../model/transitions.ts';
import { clusterOf } from './own-properties.ts';
import { hostingOf, load } from './prepare.ts';
import type { Cluster, Scenario } from './types.ts';

/** A controller of yours is left out: running JavaScript cannot be copied. */
export interface ModelOptions
  extends Omit<Scenario, 'controller' | 'hangAfter'>, Pick<ScopeOptions, 'faults' | 'maxFaults'> {}

/** One step, as a trace records it. */
export interface Action {
  /** A component such as `scheduler` or `kubelet/node-1`, or `user`, `clock` or `ending`. */
  readonly actor: string;
  /** `deliver`, `relist`, `sync`, `send`, `commit`, `reply`, `advance`, `resync`, `do`, `undo`, `hold`, `heal` or a fault's id. */
  readonly verb: string;
  readonly kind?: string;
  /** Mostly an object's `namespace/name`. For `do`, the user's line. */
  readonly subject?: string;
  /** One of several nodes that tie, a new object's name, or a fault's variant. */
  readonly choice?: string;
}

const worlds = new WeakMap<Cluster, World>();

function viewOf(world: World): Cluster {
  const cluster = clusterOf(world);
  worlds.set(cluster, world);
  return cluster;
}

function worldOf(cluster: Cluster): World {
  const world = worlds.get(cluster);
  if (!world) throw new InputError('expected a cluster that initial() or step() gave');
  return world;
}

/**
 * The cluster just after the input is applied, before any controller has acted.
 *
 * @throws {@link InputError} for bad input, and for a scenario with a controller of yours.
 */
export function initial(options: ModelOptions): Cluster {
  const { scenario } = load(options);
  if (scenario.controller !== undefined)
    throw new InputError('a running controller cannot be copied, so step() cannot take one: use check()', {
      file: 'controller',
    });
  return viewOf(createWorld(assemble(scenario, hostingOf(options).policies)));
}

/** Every action that can come next, faults included. Each is tried on a copy of the cluster, so this is slow. */
export function enabled(cluster: Cluster): Action[] {
  return model.enabled(worldOf(cluster));
}

/**
 * The cluster after an action. The given one stays as it was, and can be stepped again.
 *
 * @example const [first] = enabled(cluster); const next = step(cluster, first);
 * @throws RangeError if the action is not enabled.
 */
export function step(cluster: Cluster, action: Action): Cluster {
  return viewOf(model.step(worldOf(cluster), action as ModelAction));
}
