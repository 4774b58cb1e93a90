// The controller manager's controllers and their stock policies. A new controller adds a line to each list.
import type { ControllerDefinition } from './definition.ts';

export const controllerPolicies = {};
export type ControllerPolicies = typeof controllerPolicies;

export const controllers: readonly ControllerDefinition<ControllerPolicies>[] = [];
