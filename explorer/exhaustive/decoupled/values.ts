// Hashes of the parts of a world, and one copy of each stored value.
import type { Property } from '../../../invariants/property.ts';
import type { World } from '../../../model/environment/world.ts';
import type { Table } from '../../../model/objects/table.ts';
import { Digest } from '../digest.ts';
import { addMonitors, addTable, addWorld } from '../fingerprint.ts';

/** The entry of `key`, which is made if there is none. */
export function entry<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

export class Values {
  private readonly digest = new Digest(false);
  private readonly byHash = new Map<number, object>();
  private readonly kept = new WeakSet<object>();

  hash(value: unknown): number {
    this.digest.begin();
    this.digest.add(value);
    return this.digest.endUnranked();
  }

  hashWorld(world: World): number {
    this.digest.begin();
    addWorld(this.digest, world);
    return this.digest.endUnranked();
  }

  hashTable(table: Table): number {
    this.digest.begin();
    addTable(this.digest, table);
    return this.digest.endUnranked();
  }

  hashMonitors(checked: readonly Property[], monitors: World['monitors']): number {
    this.digest.begin();
    addMonitors(this.digest, checked, monitors);
    return this.digest.endUnranked();
  }

  /** Takes a value that is in the store and the caches already for the one copy. */
  adopt(value: unknown): void {
    if (typeof value !== 'object' || value === null || this.kept.has(value)) return;
    this.kept.add(value);
    entry(this.byHash, this.digest.hashOf(value), () => value);
    for (const inner of Object.values(value)) this.adopt(inner);
  }

  /**
   * The one copy of a stored value, made of the one copies of its parts. A cache may meet a version that was first
   * written in another run, and handlers tell by identity that a part has not changed.
   */
  share<T>(value: T): T {
    if (typeof value !== 'object' || value === null || this.kept.has(value)) return value;
    return entry(this.byHash, this.digest.hashOf(value), () => {
      const twin = Array.isArray(value)
        ? value.map((inner: unknown) => this.share(inner))
        : Object.fromEntries(Object.entries(value).map(([field, inner]) => [field, this.share(inner)]));
      this.kept.add(twin);
      return twin;
    }) as T;
  }
}
