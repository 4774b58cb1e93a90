import { storedControllerOf } from '../../model/apiserver/ownership.ts';
import { getObject, listObjects } from '../../model/apiserver/store.ts';
import { isUserController, USER_CONTROLLER, lastingOf } from '../../model/client/user-controller.ts';
import { GARBAGE_COLLECTOR } from '../../model/controllers/garbage-collector.ts';
import { CONTROLLER_MANAGER } from '../../model/controllers/manager.ts';
import { builtInKinds, idOf, kindOf } from '../../model/objects/kinds.ts';
import { type ApiObject, isTerminating, makeKey, uidOf } from '../../model/objects/meta.ts';
import type { Judge, Property, Violation } from '../property.ts';
import { describeId } from '../wording.ts';
import { hasController } from './process.ts';

/** The UIDs that the controller has been shown since it last started, by the id of a custom resource. */
type Seen = Map<string, Set<string>>;

function see(seen: Seen, object: ApiObject): undefined {
  if (!object.metadata?.uid || builtInKinds.has(kindOf(object))) return;
  const id = idOf(object);
  seen.set(id, (seen.get(id) ?? new Set<string>()).add(uidOf(object)));
}

function judgeCollection({ world, exercised }: Judge<Seen>): Violation | undefined {
  const child = world.facts.find((fact) => fact.type === 'write')?.change.previous;
  if (!child) return undefined;
  exercised();
  for (const reference of child.metadata.ownerReferences ?? []) {
    const kind = kindOf(reference);
    const named = [makeKey(child.metadata.namespace, reference.name), reference.name].flatMap(
      (key) => getObject(world.store, kind, key) ?? [],
    );
    // The user's controller may also give the wrong kind or name, or cross namespaces.
    const others = [...lastingOf(world).kindsRead].flatMap((each) => listObjects(world.store, each));
    const owner = [...named, ...others].find((each) => uidOf(each) === reference.uid);
    if (!owner || isTerminating(owner)) continue;
    return {
      cause: 'collected',
      message: `The garbage collector deletes ${describeId(idOf(child))}, which belongs to the live ${describeId(idOf(owner))}: it looked for that owner's UID in another place, and holds it to be gone.`,
      remedy:
        'Remove owner references that cross namespaces or name the wrong object. Across namespaces, clean up with a finalizer.',
      involved: [idOf(child), idOf(owner)],
      witness: CONTROLLER_MANAGER,
    };
  }
  return undefined;
}

export const liveOwnerKeepsChildren: Property<Seen> = {
  id: 'live-owner-keeps-children',
  summary:
    'Neither your controller nor the garbage collector deletes the child of a live owner that it takes to be gone.',
  explanation:
    'A controller may delete what a live owner no longer needs. This fails only when it deletes such a child while all ' +
    'that it has seen under the name of the owner is another object, which was deleted since. The garbage collector ' +
    'may delete nothing that has a live owner. Without a controller this is off unless you name it.',
  remedy: "Compare the UID in the child's owner reference with the owner's, and delete with a UID precondition.",
  applies: hasController,
  state: () => new Map(),
  on: {
    started({ process }, { world, state }) {
      if (process !== USER_CONTROLLER) return undefined;
      state.clear();
      for (const { cache } of world.processes.get(process)?.informers.values() ?? [])
        for (const object of cache.objects.values()) see(state, object);
      return undefined;
    },
    delivered: ({ process, delta }, { state }) => (isUserController(process) ? see(state, delta.object) : undefined),
    told({ actor, reply }, { state }) {
      if (isUserController(actor) && reply.ok)
        for (const object of [reply.value ?? []].flat()) see(state, object as ApiObject);
      return undefined;
    },
    request({ actor, request }, judge) {
      if (actor === GARBAGE_COLLECTOR && request.verb === 'delete') return judgeCollection(judge);
      const { world, state, exercised } = judge;
      // Judged ahead of the step's `told`, which would count the reply as seen.
      if (!isUserController(actor) || (request.verb !== 'delete' && request.verb !== 'evict')) return undefined;
      const child = world.facts.find((fact) => fact.type === 'write')?.change.previous;
      const owner = child && !isTerminating(child) ? storedControllerOf(world.store, child) : undefined;
      if (child) exercised();
      const seen = owner && state.get(idOf(owner));
      if (!child || !seen || isTerminating(owner) || seen.has(uidOf(owner))) return undefined;
      return {
        cause: kindOf(child),
        message: `The controller deletes ${describeId(idOf(child))}, which belongs to the live ${describeId(idOf(owner))}. It has seen only an earlier ${owner.kind} of that name.`,
        object: idOf(owner),
        involved: [idOf(child), idOf(owner)],
        witness: USER_CONTROLLER,
      };
    },
  },
};
