// Copies a world's tables and shares its objects. Components need no code of their own for this.
import { Sync } from './client/sync.ts';
import type { World } from './environment/world.ts';

function isShared(value: object): boolean {
  const isApiObject = 'apiVersion' in value && 'metadata' in value;
  const isDefinition = 'controllers' in value || 'watches' in value;
  return isApiObject || isDefinition || Object.isFrozen(value);
}

export function fork(world: World): World {
  const copies = new Map<object, object>();
  const copy = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null || isShared(value)) return value;
    // The copy rebuilds its own generator from the log.
    if (value instanceof Sync) return undefined;
    let twin = copies.get(value);
    if (!twin) {
      twin = value instanceof Map ? new Map() : value instanceof Set ? new Set() : Array.isArray(value) ? [] : {};
      copies.set(value, twin);
    }
    return twin;
  };
  const result = copy(world) as World;
  // A Map's iterator also visits what is added meanwhile, so this is a work list, and long chains cannot overflow the stack.
  for (const [source, twin] of copies) {
    if (source instanceof Map)
      for (const [key, value] of source) (twin as Map<unknown, unknown>).set(copy(key), copy(value));
    else if (source instanceof Set) for (const value of source) (twin as Set<unknown>).add(copy(value));
    else if (Array.isArray(source)) for (const value of source) (twin as unknown[]).push(copy(value));
    else for (const [field, value] of Object.entries(source)) (twin as Record<string, unknown>)[field] = copy(value);
  }
  return result;
}
