// What a run left behind, with all that may rightly differ between runs taken out.
import { storedControllerOf } from '../../model/apiserver/ownership.ts';
import type { World } from '../../model/environment/world.ts';
import { builtInKinds, kindOf } from '../../model/objects/kinds.ts';
import { type ApiObject, isTerminating, makeKey } from '../../model/objects/meta.ts';
import type { Pod } from '../../model/objects/pod.ts';
import { TIME_IN_TEXT } from '../../model/objects/time.ts';

/** An object's values as JSON, by path. */
export type Fields = ReadonlyMap<string, string>;

const UID = /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/g;
const ADDRESS = /\b\d{1,3}(?:\.\d{1,3}){3}\b/g;
const WORD = /[a-z0-9][a-z0-9.-]*/g;
const UNSTABLE_FIELD = /^(generation|observedGeneration|resourceVersion|nodeName|nodePort|volumeName)$|Revision$/;
/** What Kubernetes and kubectl write down for themselves. */
const BOOKKEEPING =
  /^([\w.-]+\.)?kubernetes\.io\/(revision|restartedAt|last-applied|change-cause|bind|bound|selected|storage-prov)|\.template\.generation$/;
const TOKEN = 5;

function isCustom(object: ApiObject): boolean {
  return !builtInKinds.has(kindOf(object));
}

/** The same for all that were named from one prefix. */
export function stableId(object: ApiObject): string {
  const { namespace, name, generateName } = object.metadata;
  return `${kindOf(object)}/${makeKey(namespace, generateName ? `${generateName}*` : name)}`;
}

/** A custom resource, or what one owns directly. The built-in controllers answer for what is further down. */
export function isManaged({ store }: World, object: ApiObject): boolean {
  const owner = storedControllerOf(store, object);
  return isCustom(object) || (owner !== undefined && isCustom(owner));
}

/** The custom resource whose pod, or whose Job's, this write deletes or fails. */
export function ownerOfEndedPod({ store }: World, previous?: ApiObject, next?: ApiObject): ApiObject | undefined {
  if (previous?.kind !== 'Pod' || isTerminating(previous)) return undefined;
  if (next && !isTerminating(next) && (next as Pod).status?.phase !== 'Failed') return undefined;
  const parent = storedControllerOf(store, previous);
  const owner = parent?.kind === 'Job' ? storedControllerOf(store, parent) : parent;
  return owner && isCustom(owner) ? owner : undefined;
}

function stableText({ names, machines }: World, text: string): string {
  const stable = (word: string): string => {
    if (machines.has(word)) return '<node>';
    const prefix = word.slice(0, -TOKEN);
    return names.get(prefix)?.has(word.slice(-TOKEN)) ? `${prefix}*` : word;
  };
  return text.replace(UID, '<uid>').replace(TIME_IN_TEXT, '<time>').replace(ADDRESS, '<ip>').replace(WORD, stable);
}

export function fieldsOf(world: World, object: ApiObject): Fields {
  const fields = new Map<string, string>();
  const visit = (value: unknown, path: string, into: Map<string, string>): void => {
    if (value === undefined || value === null) return;
    if (typeof value !== 'object') return void into.set(path, stableText(world, JSON.stringify(value)));
    if (!Array.isArray(value)) {
      for (const [name, inner] of Object.entries(value))
        if (!UNSTABLE_FIELD.test(name) && !BOOKKEEPING.test(name)) visit(inner, path ? `${path}.${name}` : name, into);
      return;
    }
    // The order of conditions, finalizers and names in a status tells only what came first.
    const items = /^(status|metadata)\./.test(path) ? sorted(value) : value;
    items.forEach((item, index) => visit(item, `${path}.${conditionType(path, item) ?? index}`, into));
  };
  const sorted = (items: unknown[]): unknown[] => {
    const textOf = (item: unknown): string => {
      const own = new Map<string, string>();
      visit(item, '', own);
      return [...own].sort().join();
    };
    return items
      .map((item) => ({ item, text: textOf(item) }))
      .sort((a, b) => (a.text < b.text ? -1 : 1))
      .map(({ item }) => item);
  };
  const { apiVersion, kind, metadata, status, ...content } = object;
  const { labels, annotations, finalizers, ownerReferences, deletionTimestamp } = metadata;
  const owners = ownerReferences?.map((owner) => `${owner.kind} ${owner.name}`);
  const kept = { labels, annotations, finalizers, ownerReferences: owners, deletionTimestamp };
  visit({ metadata: kept, ...content, status: isCustom(object) ? status : undefined }, '', fields);
  return fields;
}

function conditionType(path: string, item: unknown): string | undefined {
  const type = path.endsWith('conditions') ? (item as { type?: unknown } | null)?.type : undefined;
  return typeof type === 'string' ? type : undefined;
}

/** By stable id. */
export function objectsAtRest({ store }: World): Map<string, ApiObject[]> {
  const objects = new Map<string, ApiObject[]>();
  for (const [kind, table] of store.tables) {
    if (/^(Event|Lease|PersistentVolume|VolumeAttachment|Node)(\.|$)/.test(kind)) continue;
    for (const object of table.objects.values()) {
      const id = stableId(object);
      objects.set(id, [...(objects.get(id) ?? []), object]);
    }
  }
  return objects;
}
