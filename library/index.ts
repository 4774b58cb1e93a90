// The library. docs/library.md is its reference.
import type { Cluster, Property, PropertyOptions, Write } from './types.ts';

export { ApiError, defineController, defineMock, ownedBy } from '../hosts/in-process/define.ts';
export type {
  Client,
  Controller,
  ControllerCode,
  ControllerSpec,
  Key,
  KubeObject,
  ListOptions,
  Manifest,
  Metadata,
  Mock,
  MockCall,
  MockRequest,
  MockResponse,
  MockSpec,
  OwnerReference,
  Reader,
  ReconcileResult,
} from '../hosts/in-process/define.ts';
export { InputError } from '../manifests/input-error.ts';
export { check, CheckFailure, replay, simulate } from './library.ts';
export { enabled, initial, step } from './model.ts';
export type { Action, ModelOptions } from './model.ts';
export type {
  AdmissionRequest,
  Case,
  CheckOptions,
  CheckResult,
  Cluster,
  Path,
  Property,
  PropertyOptions,
  ReplayOptions,
  Scenario,
  Step,
  Violation,
  Webhook,
  Webhooks,
  Write,
} from './types.ts';

/**
 * A safety property, judged after every write to the store. It fails when `holds` throws, as `expect` does, or gives
 * `false` or a text that says why.
 *
 * @example always('one backup at a time', (cluster) => cluster.list('Job').length <= 1)
 */
export function always(
  name: string,
  holds: (cluster: Cluster, write: Write) => unknown,
  options: PropertyOptions = {},
): Property {
  return { name, when: 'always', holds, ...options };
}

/**
 * A convergence property, judged at rest once the faults are undone. It fails as {@link always} does.
 *
 * @example eventually('has its Service', (cluster) => cluster.get('Service', 'shop') !== undefined)
 */
export function eventually(
  name: string,
  holds: (cluster: Cluster) => unknown,
  options: PropertyOptions = {},
): Property {
  return { name, when: 'eventually', holds, ...options };
}
