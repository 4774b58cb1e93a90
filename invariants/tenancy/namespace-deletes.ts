import { getObject, listObjects, type Store } from '../../model/apiserver/store.ts';
import { NAMESPACE_CONTROLLER } from '../../model/controllers/namespace.ts';
import type { World } from '../../model/environment/world.ts';
import { idOf, isKind } from '../../model/objects/kinds.ts';
import { type ApiObject, isTerminating } from '../../model/objects/meta.ts';
import { type Namespace, NAMESPACE_FINALIZER } from '../../model/objects/tenancy.ts';
import { whyTerminating } from '../diagnosis/unready.ts';
import type { Property, Violation } from '../property.ts';
import { describeId } from '../wording.ts';
import type { Diagnosis } from '../workloads/rules.ts';

function contentsOf({ tables }: Store, name: string): ApiObject[] {
  return [...tables.values()].flatMap(({ objects }) =>
    [...objects.values()].filter(({ metadata }) => metadata.namespace === name),
  );
}

/** Nothing, if a finalizer explains it. */
function whyStuck(namespace: Namespace, world: World): Diagnosis | undefined {
  const { metadata, spec } = namespace;
  const emptied = !spec?.finalizers?.includes(NAMESPACE_FINALIZER);
  if (emptied && (spec?.finalizers?.length || metadata.finalizers)) return undefined;
  if (!world.workQueues.has(NAMESPACE_CONTROLLER))
    return { cause: 'controller-off', message: `${NAMESPACE_CONTROLLER} is not running`, involved: [] };
  const waiting = contentsOf(world.store, metadata.name).filter(isTerminating);
  const pod = waiting.find((object) => isKind(object, 'Pod') && object.metadata.deletionGracePeriodSeconds);
  if (pod && isKind(pod, 'Pod') && !pod.metadata.finalizers) return whyTerminating(world, pod);
  if (waiting.some((object) => object.metadata.finalizers)) return undefined;
  return { cause: 'not-woken', message: 'no event or timer is left that would make its controller act', involved: [] };
}

function leftBehind(name: string, [first]: readonly ApiObject[]): Violation | undefined {
  if (!first) return undefined;
  return {
    cause: 'contents-left',
    message: `Namespace ${name} is gone, but ${describeId(idOf(first))} is still in it.`,
    remedy: "Leave the namespace's own finalizer to its controller, and keep NamespaceLifecycle admission on.",
    involved: [`Namespace/${name}`, idOf(first)],
  };
}

/** The state is the namespaces that have gone. */
export const namespaceDeletes: Property<Set<string>> = {
  id: 'namespace-deletes',
  summary: 'A deleted namespace goes, with all that is in it, unless a finalizer holds it.',
  explanation:
    'That nothing is left in it is judged when it goes and again at rest, and that it goes once the injected faults ' +
    'are undone. A finalizer, on the namespace or on something in it, is an excuse; a pod that cannot end because ' +
    "its node is away is not. The search deletes no namespace by itself, so give it `--do 'delete namespace NAME'`.",
  remedy: "Keep the namespace controller running, and bring back or delete the nodes of the namespace's pods.",
  applies: ({ objects, operations }) =>
    objects.some((object) => isKind(object, 'Namespace') && isTerminating(object)) ||
    operations.some(
      (operation) => operation.verb === 'delete' && operation.targets.some(({ kind }) => kind === 'Namespace'),
    ),
  state: () => new Set(),
  on: {
    write({ change: { kind, key, next } }, { world, state, exercised }) {
      if (kind !== 'Namespace' || next) return undefined;
      exercised();
      state.add(key);
      return leftBehind(key, contentsOf(world.store, key));
    },
  },
  atRest({ world, state, exercised }) {
    const { store } = world;
    const stuck = listObjects(store, 'Namespace')
      .filter(isTerminating)
      .flatMap((namespace) => {
        exercised();
        const why = whyStuck(namespace, world);
        if (!why) return [];
        const object = idOf(namespace);
        return {
          ...why,
          message: `${describeId(object)} stays Terminating: ${why.message}.`,
          object,
          involved: [object, ...why.involved],
        };
      });
    const gone = [...state].filter((name) => !getObject(store, 'Namespace', name));
    return [...stuck, ...gone.flatMap((name) => leftBehind(name, contentsOf(store, name)) ?? [])];
  },
};
