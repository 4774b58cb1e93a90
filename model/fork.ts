// Copies a world's tables and shares its objects. Components need no code of their own for this.
import { Sync } from './client/sync.ts';
import type { World } from './environment/world.ts';

function isShared(value: object): boolean {
  const isApiObject = 'apiVersion' in value && 'metadata' in value;
  return isApiObject || 'controllers' in value || 'watches' in value || Object.isFrozen(value);
}

export function fork(world: World): World {
  const copies = new Map<object, object | undefined>();
  // A work list, so that long chains cannot overflow the stack.
  const unfilled: object[] = [];
  // Changes and facts are never edited, so only their lists are copied.
  for (const list of [world.store.history, world.facts ?? []]) copies.set(list, [...list]);

  const copy = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null) return value;
    let twin = copies.get(value);
    if (twin) return twin;
    if (value instanceof Map) twin = new Map();
    else if (value instanceof Set) twin = new Set();
    else if (isShared(value)) return value;
    // The copy rebuilds its own generator from the log.
    else if (value instanceof Sync) return undefined;
    else twin = Array.isArray(value) ? value.slice() : { ...value };
    copies.set(value, twin);
    unfilled.push(value, twin);
    return twin;
  };

  const result = copy(world) as World;
  for (let twin = unfilled.pop(); twin; twin = unfilled.pop()) {
    const source = unfilled.pop();
    if (twin instanceof Map) {
      for (const [key, value] of source as Map<unknown, unknown>) twin.set(copy(key), copy(value));
    } else if (twin instanceof Set) {
      for (const value of source as Set<unknown>) twin.add(copy(value));
    } else if (Array.isArray(twin)) {
      for (let index = 0; index < twin.length; index++) twin[index] = copy(twin[index]);
    } else {
      const record = twin as Record<string, unknown>;
      for (const field in record) {
        const value = record[field];
        if (typeof value === 'object') record[field] = copy(value);
      }
    }
  }
  return result;
}
