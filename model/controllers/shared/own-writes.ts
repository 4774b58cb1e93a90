// From 1.36 some controllers skip a key's sync until their caches show what its earlier syncs wrote.
// Upstream: pkg/controller/util/consistency.
import type { Context } from '../../client/context.ts';
import type { Controller, Reconcile } from '../../client/controller.ts';
import { Retry, type Sync } from '../../client/sync.ts';
import type { ApiObject } from '../../objects/meta.ts';

export const ownWritesPolicies = {
  /** The kinds whose writes a controller waits for, by its name. */
  awaited: {} as Readonly<Record<string, readonly string[]>>,
};

/** The latest write of each kind, by the kind and the key of the sync. */
type Memory = Readonly<{ written: Map<string, ApiObject> }>;

function hasCaughtUp(context: Context<Memory>, key: string, kinds: readonly string[]): boolean {
  const { written } = context.memory;
  for (const kind of kinds) {
    const object = written.get(`${kind} ${key}`);
    if (object && !context.hasReached(kind, object)) return false;
    written.delete(`${kind} ${key}`);
  }
  return true;
}

/** The controller's memory must be a plain object, or nothing. A delete, and a write whose reply is lost, tell it no version. */
export function awaitingOwnWrites(controller: Controller, kinds: readonly string[]): Controller {
  function* sync(key: string, own: Sync<Memory>): Reconcile {
    if (!own.use((context) => hasCaughtUp(context, key, kinds))) throw new Retry();
    const inner = controller.sync(key, own as Sync<unknown>);
    for (let next = inner.next(); !next.done;) {
      const { verb, kind } = next.value;
      const reply = yield next.value;
      if (reply.ok && kinds.includes(kind) && ['create', 'update', 'patch'].includes(verb))
        own.use(({ memory }) => void memory.written.set(`${kind} ${key}`, reply.value as ApiObject));
      next = inner.next(reply);
    }
  }
  const memory = (host: unknown): Memory => ({
    ...(controller.memory(host) as object | undefined),
    written: new Map(),
  });
  return { ...controller, memory, sync } as Controller;
}
