// Deletes objects whose owners are gone, and carries out foreground and orphaning deletes.
// Upstream: pkg/controller/garbagecollector. The caches' owner index stands in for its graph, so an owner that was
// replaced during a watch gap counts as deleted. Leaves out discovery, and Events for invalid references.
import type { Reply } from '../apiserver/requests.ts';
import { api } from '../client/api.ts';
import type { Context } from '../client/context.ts';
import { type Controller, type Handlers, type Reconcile, watch } from '../client/controller.ts';
import { Retry, type Sync } from '../client/sync.ts';
import { builtInKinds, idOf, kindOf, splitId } from '../objects/kinds.ts';
import {
  type ApiObject,
  hasFinalizer,
  isTerminating,
  keyOf,
  makeKey,
  type OwnerReference,
  uidOf,
} from '../objects/meta.ts';
import type { ControllerDefinition, ManagerOptions } from './definition.ts';

declare module '../client/facts.ts' {
  interface FactTypes {
    /** A look-up for `dependent` failed, and the collector holds the owner to be gone for all its dependents. */
    'owner-written-off': { reference: OwnerReference; dependent: ApiObject };
  }
}

export const GARBAGE_COLLECTOR = 'garbage-collector-controller';
const FOREGROUND = 'foregroundDeletion';
const ORPHAN = 'orphan';

export const garbageCollectorPolicies = {
  /** Whether an owner is known by its UID alone, and is looked for only where the first reference to it points. */
  placesOwnersOnce: false,
};
type Policies = typeof garbageCollectorPolicies;

interface Memory {
  /** The kinds of which some object has had an owner: the only caches to search for dependents. */
  readonly dependentKinds: Set<string>;
  /** Owners known to be gone, as `namespace/uid` with the namespace of their dependents. */
  readonly absent: Set<string>;
  /** With `placesOwnersOnce`, the UIDs that it has met, as an object or in a reference. */
  readonly placed: Set<string> | undefined;
}

/** `unseen` exists but is not in the cache; `waiting` is being deleted in the foreground. */
type Standing = 'solid' | 'unseen' | 'waiting' | 'dangling';

/** Whether the reference can never be found dangling. */
type IsPermanent = (reference: OwnerReference, dependent: ApiObject) => boolean;

const ownersOf = (object: ApiObject): readonly OwnerReference[] => object.metadata.ownerReferences ?? [];
const awaits = (object: ApiObject, finalizer: string): boolean =>
  isTerminating(object) && hasFinalizer(object, finalizer);

/** A reference does not say whether a custom kind is namespaced, so such an owner has two possible keys. */
function ownerKeys(reference: OwnerReference, { metadata: { namespace } }: ApiObject): string[] {
  const namespaced = builtInKinds.get(kindOf(reference))?.namespaced;
  if (namespaced === false || !namespace) return [reference.name];
  return namespaced ? [makeKey(namespace, reference.name)] : [makeKey(namespace, reference.name), reference.name];
}

function cachedOwner(context: Context<Memory>, reference: OwnerReference, dependent: ApiObject): ApiObject | undefined {
  for (const key of ownerKeys(reference, dependent)) {
    const owner = context.get(kindOf(reference), key);
    if (owner?.metadata.uid === reference.uid) return owner;
  }
  return undefined;
}

function dependentsOf(context: Context<Memory>, owner: string): ApiObject[] {
  const dependents: ApiObject[] = [];
  for (const kind of context.memory.dependentKinds) {
    for (const dependent of context.list(kind, { owner })) dependents.push(dependent);
  }
  return dependents;
}

/** Nothing more can be done about a dependent whose deletion has begun. */
function enqueueDependents(context: Context<Memory>, dependents: readonly ApiObject[]): void {
  for (const dependent of dependents) if (!isTerminating(dependent)) context.enqueue(idOf(dependent));
}

function enqueueWaitingOwners(context: Context<Memory>, dependent: ApiObject): void {
  for (const reference of ownersOf(dependent)) {
    const owner = cachedOwner(context, reference, dependent);
    if (owner && awaits(owner, FOREGROUND)) context.enqueue(idOf(owner));
  }
}

/** Whether a reference needs no look-up. */
function isPlaced(context: Context<Memory>, reference: OwnerReference, dependent: ApiObject): boolean {
  const { placed } = context.memory;
  if (!placed) return cachedOwner(context, reference, dependent) !== undefined;
  const known = placed.has(reference.uid);
  placed.add(reference.uid);
  return known;
}

function ownerIsGone(context: Context<Memory>, uid: string): void {
  const dependents = dependentsOf(context, uid);
  for (const { metadata } of dependents) context.memory.absent.add(makeKey(metadata.namespace, uid));
  context.memory.placed?.delete(uid);
  enqueueDependents(context, dependents);
}

function createHandlers(kind: string, isPermanent: IsPermanent): Handlers<ApiObject, Memory> {
  const checkOwners = (object: ApiObject, context: Context<Memory>): void => {
    for (const reference of ownersOf(object)) {
      context.memory.dependentKinds.add(kind);
      if (!isPlaced(context, reference, object) && !isPermanent(reference, object)) {
        enqueueDependents(context, [object]);
      }
    }
  };
  const checkFinalizers = (previous: ApiObject | undefined, object: ApiObject, context: Context<Memory>): void => {
    const begins = (finalizer: string): boolean =>
      awaits(object, finalizer) && !(previous && awaits(previous, finalizer));
    if (begins(ORPHAN) || begins(FOREGROUND)) context.enqueue(idOf(object));
  };
  const added = (object: ApiObject, context: Context<Memory>): void => {
    context.memory.placed?.add(uidOf(object));
    checkOwners(object, context);
    if (object.metadata.finalizers) checkFinalizers(undefined, object, context);
  };
  const deleted = (object: ApiObject, context: Context<Memory>): void => {
    ownerIsGone(context, uidOf(object));
    enqueueWaitingOwners(context, object);
  };
  return {
    add: added,
    update(previous, next, context) {
      if (previous.metadata.uid !== next.metadata.uid) {
        deleted(previous, context);
        return added(next, context);
      }
      if (previous.metadata.ownerReferences !== next.metadata.ownerReferences) {
        enqueueWaitingOwners(context, previous);
        checkOwners(next, context);
      }
      if (next.metadata.finalizers) checkFinalizers(previous, next, context);
    },
    delete: deleted,
  };
}

/** The reply's object; undefined if it is gone. */
function unlessGone<T>(reply: Reply<T>): T | undefined {
  if (reply.ok) return reply.value;
  if (reply.reason === 'NotFound') return undefined;
  throw new Retry(reply);
}

function* readLive(kind: string, key: string, uid: string): Reconcile<ApiObject | undefined> {
  const live = unlessGone(yield* api.get(kind, key));
  return live?.metadata.uid === uid ? live : undefined;
}

/** A merge patch, which custom kinds take too. It fails unless the object is still as `live` has it. */
function* patchMetadata(live: ApiObject, field: 'finalizers' | 'ownerReferences', list: readonly unknown[]): Reconcile {
  const metadata = { resourceVersion: live.metadata.resourceVersion, [field]: list.length > 0 ? list : null };
  unlessGone(yield* api.patch(live, 'merge', { metadata }));
}

function* removeFinalizer(object: ApiObject, finalizer: string): Reconcile {
  const live = yield* readLive(kindOf(object), keyOf(object), uidOf(object));
  if (!live || !hasFinalizer(live, finalizer)) return;
  yield* patchMetadata(live, 'finalizers', live.metadata.finalizers?.filter((name) => name !== finalizer) ?? []);
}

/** A dependent that the cache has yet to show keeps its reference, and is collected once the owner is gone. */
function* orphanDependents(sync: Sync<Memory>, owner: ApiObject): Reconcile {
  for (const dependent of sync.use((context) => dependentsOf(context, uidOf(owner)))) {
    const live = yield* readLive(kindOf(dependent), keyOf(dependent), uidOf(dependent));
    if (!live) continue;
    const others = ownersOf(live).filter((reference) => reference.uid !== uidOf(owner));
    if (others.length < ownersOf(live).length) yield* patchMetadata(live, 'ownerReferences', others);
  }
  yield* removeFinalizer(owner, ORPHAN);
}

function* awaitDependents(sync: Sync<Memory>, owner: ApiObject): Reconcile {
  const blocked = sync.use((context) => {
    const dependents = dependentsOf(context, uidOf(owner));
    enqueueDependents(context, dependents);
    return dependents.some((dependent) =>
      ownersOf(dependent).some((reference) => reference.uid === uidOf(owner) && reference.blockOwnerDeletion),
    );
  });
  if (!blocked) yield* removeFinalizer(owner, FOREGROUND);
}

/** A cache that lacks the owner proves nothing: only a delete event or the server does. */
function* standingOf(sync: Sync<Memory>, reference: OwnerReference, dependent: ApiObject): Reconcile<Standing> {
  const absence = makeKey(dependent.metadata.namespace, reference.uid);
  if (sync.use(({ memory }) => memory.absent.has(absence))) return 'dangling';
  for (const key of ownerKeys(reference, dependent)) {
    const owner = yield* readLive(kindOf(reference), key, reference.uid);
    if (!owner) continue;
    if (awaits(owner, FOREGROUND)) return 'waiting';
    return sync.use((context) => cachedOwner(context, reference, dependent)) ? 'solid' : 'unseen';
  }
  sync.use((context) => {
    context.memory.absent.add(absence);
    if (!context.memory.placed) return;
    context.record({ type: 'owner-written-off', reference, dependent });
    ownerIsGone(context, reference.uid);
  });
  return 'dangling';
}

function* collect(sync: Sync<Memory>, cached: ApiObject, isPermanent: IsPermanent): Reconcile {
  const live = yield* readLive(kindOf(cached), keyOf(cached), uidOf(cached));
  if (!live || ownersOf(live).length === 0) return;
  const standings: Standing[] = [];
  for (const reference of ownersOf(live)) {
    standings.push(isPermanent(reference, live) ? 'solid' : yield* standingOf(sync, reference, live));
  }
  const kept = ownersOf(live).filter((_, index) => standings[index] === 'solid' || standings[index] === 'unseen');
  if (kept.length > 0) {
    if (kept.length < standings.length) yield* patchMetadata(live, 'ownerReferences', kept);
    // An owner that comes and goes within a watch gap sends no event, so keep asking until the cache has it.
    if (standings.includes('unseen')) throw new Retry();
    return;
  }

  const dependents = standings.includes('waiting') ? sync.use((context) => dependentsOf(context, uidOf(live))) : [];
  let { resourceVersion } = live.metadata;
  if (dependents.some((dependent) => awaits(dependent, FOREGROUND))) {
    // The references may form a cycle, in which each object would wait for the next.
    const unblocked = ownersOf(live).map((reference) => ({ ...reference, blockOwnerDeletion: false }));
    yield* patchMetadata(live, 'ownerReferences', unblocked);
    resourceVersion = undefined;
  }
  const own = hasFinalizer(live, ORPHAN) ? 'Orphan' : hasFinalizer(live, FOREGROUND) ? 'Foreground' : 'Background';
  const propagationPolicy = dependents.length > 0 ? 'Foreground' : own;
  unlessGone(yield* api.delete(live, { propagationPolicy, preconditions: { uid: uidOf(live), resourceVersion } }));
}

function createController(policies: Policies, { kinds, assumedOwners }: ManagerOptions): Controller<Memory> {
  const assumed = new Set(assumedOwners);
  const isPermanent: IsPermanent = (reference, dependent) => {
    const kind = kindOf(reference);
    const builtIn = builtInKinds.get(kind);
    // Upstream cannot look up a kind that is not served, or a namespaced owner of a cluster-scoped object.
    const unresolvable = builtIn ? builtIn.namespaced && !dependent.metadata.namespace : !kinds.includes(kind);
    return unresolvable || assumed.has(reference.uid);
  };
  return {
    name: GARBAGE_COLLECTOR,
    memory: () => ({
      dependentKinds: new Set(),
      absent: new Set(),
      placed: policies.placesOwnersOnce ? new Set() : undefined,
    }),
    watches: kinds.map((kind) => watch(kind, createHandlers(kind, isPermanent))),
    *sync(id, sync) {
      const { kind, key } = splitId(id);
      const object = sync.get(kind, key);
      if (!object) return;
      if (awaits(object, ORPHAN)) yield* orphanDependents(sync, object);
      else if (awaits(object, FOREGROUND)) yield* awaitDependents(sync, object);
      else if (!isTerminating(object)) yield* collect(sync, object, isPermanent);
    },
  };
}

export const garbageCollector: ControllerDefinition<{ readonly garbageCollector: Policies }> = {
  name: GARBAGE_COLLECTOR,
  aliases: ['garbagecollector'],
  summary: 'Deletes objects whose owners are gone, and carries out foreground and orphaning deletes.',
  omits: 'Discovery of new kinds, and Events for invalid owner references.',
  create: (policies, surroundings) => createController(policies.garbageCollector, surroundings),
};
