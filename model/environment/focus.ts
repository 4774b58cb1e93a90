import { lineageOf } from '../apiserver/ownership.ts';
import { getObject } from '../apiserver/store.ts';
import { idOf, podTemplateOf } from '../objects/kinds.ts';
import { type ApiObject, isTerminating } from '../objects/meta.ts';
import type { World } from './world.ts';

/**
 * Whether faults and properties aim at this object: it, a controller above it or its namespace is in `--focus`.
 * The workloads of a deleted namespace are meant to go down, and so never are.
 */
export function inFocus({ config, store }: World, object: ApiObject): boolean {
  const { focus } = config.scenario;
  const namespace = getObject(store, 'Namespace', object.metadata.namespace);
  if (namespace && isTerminating(namespace) && podTemplateOf(object)) return false;
  if (focus.length === 0 || focus.includes(`Namespace/${object.metadata.namespace}`)) return true;
  return lineageOf(store, object).some((owner) => focus.includes(idOf(owner)));
}
