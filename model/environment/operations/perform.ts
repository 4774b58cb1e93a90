// Carries out the user's operations.
import type { Choice } from '../../client/actions.ts';
import type { World } from '../world.ts';
import { applyObject } from './apply.ts';
import type { Operation } from './operation.ts';

/** `choice` serves a line that leaves something open, such as which pod. */
export function perform(world: World, operation: Operation, _choice: Choice): void {
  if (operation.verb === 'wait' && operation.duration > 0) world.waitUntil = world.now + operation.duration;
  if (operation.verb === 'apply') for (const object of operation.objects) applyObject(world, object);
}

/** The operation that the user would do next. None while a `wait` lasts. */
export function nextOperation(world: World): Operation | undefined {
  return world.waitUntil === undefined ? world.config.scenario.operations[world.operationsBegun] : undefined;
}
