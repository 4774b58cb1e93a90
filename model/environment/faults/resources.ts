// What the users of the user's controller do: they edit and delete its custom resources, and what it made for them.
import type { Request } from '../../apiserver/requests.ts';
import { handle } from '../../apiserver/server.ts';
import { getObject, listObjects } from '../../apiserver/store.ts';
import { customStrategy } from '../../apiserver/strategies/custom.ts';
import type { FaultAction } from '../../client/actions.ts';
import { isUserController, lastingOf } from '../../client/user-controller.ts';
import { present } from '../../objects/assert.ts';
import { isRecord } from '../../objects/edit.ts';
import { deepEqual } from '../../objects/equality.ts';
import { splitPointer } from '../../objects/json-pointer.ts';
import { builtInKinds, idOf, kindOf, podTemplateOf } from '../../objects/kinds.ts';
import { memoize } from '../../objects/memo.ts';
import { type ApiObject, isTerminating, keyOf, uidOf } from '../../objects/meta.ts';
import { shareTable } from '../../objects/table.ts';
import { inFocus } from '../focus.ts';
import { ask } from '../operations/requests.ts';
import { allObjects, type Scenario } from '../scenario.ts';
import type { World } from '../world.ts';
import { aimedAt, type Fault, objectOf } from './fault.ts';
import { formatEdit, parseEdit, type SpecEdit, specEdits } from './spec-edits.ts';

const MOST_EDITS = 40;
export const DATA = /^(ConfigMap|Secret)$/;
/** Any other value might be one that the controller parses. This one is also base64. */
const NEW_KEY: SpecEdit = { path: '/data/added', value: 'data' };
/** Nobody expects these back as they were: they hold data, or stand for work that was done once. */
export const KEEPS_HISTORY = /^(PersistentVolumeClaim|Job|ControllerRevision|ReplicaSet|VolumeSnapshot)(\.|$)/;

const inputOf = memoize((scenario: Scenario) => {
  const objects = allObjects(scenario);
  return {
    ids: new Set(objects.map(idOf)),
    names: new Set(objects.map(({ metadata }) => metadata.name)),
    kinds: new Set(objects.map(kindOf)),
    podSpecs: JSON.stringify(
      objects.map((object) => (object.kind === 'Pod' ? object.spec : podTemplateOf(object)?.spec)),
    ),
  };
});

/** Whether the user wrote it, at the start or in a step. */
export function isInput({ config }: World, object: ApiObject): boolean {
  return inputOf(config.scenario).ids.has(idOf(object));
}

/** Whether it is a ConfigMap or a Secret after which a copy is named, and no pod needs either. */
function isCopied(world: World, { kind, metadata: { name } }: ApiObject): boolean {
  const isCopy = (other: ApiObject): boolean => other.metadata.name.includes(name) && !isInput(world, other);
  return !inputOf(world.config.scenario).podSpecs.includes(name) && listObjects(world.store, kind).some(isCopy);
}

/** The input's custom resources, of the kinds that the controller reads. If it reads none, the data that it copies. */
function resourcesOf(world: World): ApiObject[] {
  const read = [...lastingOf(world).kindsRead].filter((kind) => inputOf(world.config.scenario).kinds.has(kind));
  const custom = read.filter((kind) => !builtInKinds.has(kind));
  return (custom.length > 0 ? custom : read.filter((kind) => DATA.test(kind)))
    .flatMap((kind) => listObjects(world.store, kind))
    .filter((object) => isInput(world, object) && !isTerminating(object) && inFocus(world, object))
    .filter((object) => custom.length > 0 || isCopied(world, object));
}

/** What comes and goes within a gap of a watch leaves no event, and Kubernetes promises no controller to learn of it. */
function couldGoUnseen({ processes, injected }: World, child: ApiObject): boolean {
  const informers = [...processes.values()].flatMap(({ name, informers }) =>
    isUserController(name) ? (informers.get(kindOf(child)) ?? []) : [],
  );
  const key = keyOf(child);
  if (informers.some(({ cache }) => cache.objects.get(key)?.metadata.uid === uidOf(child))) return false;
  const isOnItsWay = informers.some(({ pending }) => pending.some((delta) => delta.key === key));
  return isOnItsWay || injected.some(({ actor }) => isUserController(actor));
}

function childrenOf(world: World): ApiObject[] {
  const { store } = world;
  const kinds = [...store.tables.keys()].filter((kind) => !KEEPS_HISTORY.test(kind) && !/^(Pod|Namespace)$/.test(kind));
  const children = resourcesOf(world).flatMap((resource) =>
    kinds
      .flatMap((kind) => listObjects(store, kind))
      .filter(({ metadata }) => metadata.ownerReferences?.some(({ uid }) => uid === uidOf(resource))),
  );
  return [...new Set(children)].filter(
    (child) => !isTerminating(child) && !isInput(world, child) && !couldGoUnseen(world, child),
  );
}

function holds(object: ApiObject, path: string): boolean {
  let value: unknown = object;
  for (const name of splitPointer(path)) value = (Object(value) as Record<string, unknown>)[name];
  return value !== undefined;
}

function requestFor(object: ApiObject, edit: SpecEdit): Request & { verb: 'patch' } {
  const { path, value } = edit;
  const op = value === undefined ? 'remove' : holds(object, path) ? 'replace' : 'add';
  return { verb: 'patch', kind: kindOf(object), key: keyOf(object), patchType: 'json', patch: [{ op, path, value }] };
}

/** Whether the server would take it, by the definition's schema and rules, and store something new. */
function isValid({ store, now, config }: World, object: ApiObject, edit: SpecEdit): boolean {
  const tables = new Map([...store.tables].map(([kind, table]) => [kind, shareTable(table)]));
  const server = { store: { ...store, tables, history: [] }, now, config };
  const reply = handle(server, requestFor(object, edit), (prefix) => prefix);
  const content = (each: object): unknown => Reflect.get(each, DATA.test(kindOf(object)) ? 'data' : 'spec');
  return reply.ok && !deepEqual(content(reply.value as ApiObject), content(object));
}

/** By a resource's id and spec. Drawing and validating them costs more than a run. */
const knownEdits = memoize((_scenario: Scenario) => new Map<string, string[]>());

function editsOf(world: World, object: ApiObject): string[] {
  if (DATA.test(kindOf(object))) return isValid(world, object, NEW_KEY) ? [formatEdit(NEW_KEY)] : [];
  const { scenario } = world.config;
  const key = `${idOf(object)} ${JSON.stringify(object.spec)}`;
  let edits = knownEdits(scenario).get(key);
  if (edits) return edits;
  const schema = customStrategy(world.store, kindOf(object)).schema?.(object).properties?.spec ?? {};
  edits = [];
  for (const edit of specEdits(schema, object.spec, inputOf(scenario).names))
    if (edits.length < MOST_EDITS && isValid(world, object, edit)) edits.push(formatEdit(edit));
  knownEdits(scenario).set(key, edits);
  return edits;
}

function applyEdit(world: World, action: FaultAction): void {
  const { kind, key } = objectOf(action);
  const object = getObject(world.store, kind, key);
  const edit = parseEdit(present(action.choice, 'the edit that a fault makes'));
  if (object && edit) ask(world, requestFor(object, edit));
}

function remove(world: World, action: FaultAction): void {
  ask(world, { verb: 'delete', ...objectOf(action), options: { propagationPolicy: 'Background' } });
}

const OF_USERS = { strikes: 'cluster', breaks: ['input-as-given'], needsController: true } as const;

export const resourceEdit: Fault<'resource-edit'> = {
  ...OF_USERS,
  id: 'resource-edit',
  summary: "A custom resource of the input is edited within its definition's schema and rules.",
  explanation:
    'One field of its spec is changed, removed or added, to a value near the one it has. Only kinds that your ' +
    'controller reads are edited. A text that names another object of the input is left alone, as are `paused` and `suspend`. ' +
    'If it reads no custom resource, a ConfigMap or a Secret that it has copied gets another key.',
  breaks: ['input-as-given', 'specs-as-given'],
  options: (world) =>
    resourcesOf(world).flatMap((object) =>
      editsOf(world, object).map((edit) => aimedAt('resource-edit', object, edit)),
    ),
  allows(world, { kind, subject, choice = '' }) {
    const object = resourcesOf(world).find((each) => kindOf(each) === kind && keyOf(each) === subject);
    const edit = parseEdit(choice);
    return (
      object !== undefined && edit !== undefined && /^\/(spec|data)\//.test(edit.path) && isValid(world, object, edit)
    );
  },
  inject: applyEdit,
};

export const resourceDelete: Fault<'resource-delete'> = {
  ...OF_USERS,
  id: 'resource-delete',
  summary: 'A custom resource of the input is deleted.',
  explanation:
    '`kubectl delete` on a resource of a kind that your controller reads. Once it is gone, `reapply` may make it again ' +
    'under the same name, with another UID. If it reads no custom resource, a ConfigMap or a Secret that it has copied is deleted. ' +
    'One that it asks for by name before it has listed the kind is taken for its configuration, and spared.',
  options: (world) =>
    resourcesOf(world)
      .filter((object) => !lastingOf(world).knownByName.has(idOf(object)))
      .map((object) => aimedAt('resource-delete', object)),
  inject: remove,
};

export const childDelete: Fault<'child-delete'> = {
  ...OF_USERS,
  id: 'child-delete',
  summary: 'Someone deletes an object that your controller owns.',
  explanation:
    '`kubectl delete` on an object that names a custom resource of the input as an owner. Claims, Jobs, revisions and ' +
    'Namespaces are spared, as are pods, which `pod-delete` strikes, and a child that could come and go within a gap of ' +
    "the controller's watch.",
  options: (world) => childrenOf(world).map((child) => aimedAt('child-delete', child)),
  inject: remove,
};

function driftOf(child: ApiObject): SpecEdit | undefined {
  const { replicas } = (child.spec ?? {}) as { replicas?: unknown };
  if (typeof replicas === 'number') return { path: '/spec/replicas', value: replicas + 1 };
  const { data } = child as { data?: unknown };
  const [name] =
    child.kind === 'ConfigMap' && isRecord(data) ? Object.keys(data).filter((key) => data[key] !== 'edited') : [];
  return name === undefined ? undefined : { path: `/data/${name}`, value: 'edited' };
}

export const childEdit: Fault<'child-edit'> = {
  ...OF_USERS,
  id: 'child-edit',
  summary: 'Someone edits an object that your controller owns.',
  explanation:
    "A child's replicas are raised by one, or a value of a ConfigMap is replaced. It is off by default, as many " +
    'controllers leave such an edit alone on purpose.',
  offByDefault: true,
  breaks: ['input-as-given', 'specs-as-given'],
  options: (world) =>
    childrenOf(world).flatMap((child) => {
      const edit = driftOf(child);
      return edit ? aimedAt('child-edit', child, formatEdit(edit)) : [];
    }),
  inject: applyEdit,
};
