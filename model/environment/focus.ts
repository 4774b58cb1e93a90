import { lineageOf } from '../apiserver/ownership.ts';
import { idOf } from '../objects/kinds.ts';
import type { ApiObject } from '../objects/meta.ts';
import type { World } from './world.ts';

/** Whether faults and properties aim at this object: it, a controller above it or its namespace is in `--focus`. */
export function inFocus({ config, store }: World, object: ApiObject): boolean {
  const { focus } = config.scenario;
  if (focus.length === 0 || focus.includes(`Namespace/${object.metadata.namespace}`)) return true;
  return lineageOf(store, object).some((owner) => focus.includes(idOf(owner)));
}
