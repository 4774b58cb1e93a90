// The patch of a `kubectl apply`: set what the manifest says, remove what it has stopped saying, leave the rest.
// Upstream: CreateThreeWayMergePatch in apimachinery/pkg/util/strategicpatch, and jsonmergepatch for custom kinds.
import { ownField } from '../../apiserver/patch/merge.ts';
import { canonicalQuantity } from '../../objects/canonical-quantity.ts';
import { isEmpty, isRecord, type Json, withoutNulls } from '../../objects/edit.ts';
import { deepEqual } from '../../objects/equality.ts';
import { builtInKinds, kindOf } from '../../objects/kinds.ts';
import type { ApiObject } from '../../objects/meta.ts';
import { BY_VALUE } from '../../objects/schema/table.ts';
import { ANY, type Type, typeAt, typeOfKind } from '../../objects/schema/types.ts';
import { nullFieldsOf, withoutApplyNotes } from './configuration.ts';
import type { Patch } from './edits.ts';

/** One value as last applied, as it is applied now, and as the server has it. */
type Versions<T> = readonly [last: T, wanted: T, live: T];
type Entry = readonly [field: string, value: unknown];

const recordOf = (value: unknown): Json => (isRecord(value) ? value : {});
const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

function diffSet([last, wanted, live]: Versions<readonly unknown[]>, field: string): Entry[] {
  const added = wanted.filter((item) => !live.includes(item));
  const removed = last.filter((item) => !wanted.includes(item));
  const entries: Entry[] = [
    [field, added],
    [`$deleteFromPrimitiveList/${field}`, removed],
  ];
  return entries.filter(([, items]) => !isEmpty(items));
}

function diffList(type: Type, [last, wanted, live]: Versions<readonly Json[]>, field: string, key: string): Entry[] {
  // Keys can repeat, as with one port for both TCP and UDP. kubectl pairs such items up from the last, and when one
  // of them goes, it deletes them all.
  const namesakes = (list: readonly Json[], item: Json): Json[] =>
    list.filter((each) => each[key] === item[key]).reverse();
  const dropped = last.filter((item) => namesakes(last, item).indexOf(item) >= namesakes(wanted, item).length);
  const items: Json[] = [];
  for (const first of wanted) {
    if (namesakes(wanted, first).at(-1) !== first || namesakes(dropped, first).length > 0) continue;
    namesakes(wanted, first).forEach((item, nth) => {
      const current = namesakes(live, item)[nth];
      const patch = current
        ? diffRecord(type.item(), [namesakes(last, item)[nth] ?? {}, item, current])
        : withoutNulls(item);
      if (patch) items.push({ ...patch, [key]: item[key] });
    });
  }
  for (const item of dropped) items.push({ [key]: item[key], $patch: 'delete' });
  const keysOf = (list: readonly Json[]): Json[] => list.map((item) => ({ [key]: item[key] }));
  const order: Entry = [`$setElementOrder/${field}`, keysOf(wanted)];
  if (items.length > 0) return [order, [field, items]];
  return deepEqual(order[1], keysOf(live.filter((item) => namesakes(wanted, item).length > 0))) ? [] : [order];
}

function diffField(type: Type, [last, wanted, live]: Versions<unknown>, field: string): Entry[] {
  if (wanted === undefined || wanted === null) return live === undefined ? [] : [[field, null]];
  if (isRecord(wanted) && isRecord(live) && !type.replace) {
    const patch = diffRecord(type, [recordOf(last), wanted, live]);
    return patch ? [[field, patch]] : [];
  }
  const key = Array.isArray(wanted) && Array.isArray(live) ? type.mergeKey : undefined;
  if (key === undefined) {
    // In a value that is sent whole, a null deletes nothing, and a built-in kind reads it as absent.
    const whole = type === ANY ? wanted : withoutNulls(wanted);
    return deepEqual(whole, live) ? [] : [[field, whole]];
  }
  const lists = [listOf(last), listOf(wanted), listOf(live)] as const;
  if (key === BY_VALUE) return diffSet(lists, field);
  return diffList(type, [lists[0].filter(isRecord), lists[1].filter(isRecord), lists[2].filter(isRecord)], field, key);
}

/** The patch for a record; undefined if it needs none. */
function diffRecord(type: Type, versions: Versions<Json>): Json | undefined {
  const [last, wanted, live] = versions;
  const named = (record: Json): string[] => Object.keys(record).filter((name) => record[name] !== undefined);
  const entries = [...new Set([...named(wanted), ...named(last)])].flatMap((name) =>
    diffField(typeAt(type, name), [ownField(last, name), ownField(wanted, name), ownField(live, name)], name),
  );
  if (entries.length === 0) return undefined;
  if (type.retainKeys) entries.push(['$retainKeys', named(wanted).filter((name) => wanted[name] !== null)]);
  return Object.fromEntries(entries);
}

export function threeWayPatch(last: unknown, wanted: ApiObject, live: ApiObject): Patch | undefined {
  // A custom kind takes no strategic patch, and so has no merge keys.
  const type = builtInKinds.has(kindOf(wanted)) ? typeOfKind(wanted.kind) : ANY;
  // kubectl and Helm each write an annotation of their own, so a manifest never drops the whole map.
  const metadata = {
    ...wanted.metadata,
    annotations: wanted.metadata.annotations ?? (live.metadata.annotations && {}),
  };
  const patch = diffRecord(type, [
    { ...recordOf(last), status: undefined },
    { ...wanted, metadata, status: undefined },
    live,
  ]);
  return patch && { patchType: type === ANY ? 'merge' : 'strategic', patch };
}

/** Whether `live` says all that `wanted` does, allowing for what the server adds, drops when empty, or respells. */
function covers(wanted: unknown, live: unknown, parent: string): boolean {
  if (wanted === live || wanted === undefined || wanted === null || wanted === '') return true;
  if (typeof wanted !== 'object') {
    if (live === undefined) return !wanted;
    return /^(requests|limits|overhead)$/.test(parent) && canonicalQuantity(wanted as string) === live;
  }
  if (Array.isArray(wanted)) {
    const items = listOf(live);
    return wanted.every(
      (item, at) => covers(item, items[at], parent) || items.some((each) => covers(item, each, parent)),
    );
  }
  for (const field in wanted) {
    const value = (wanted as Json)[field];
    if (!covers(value, recordOf(live)[field], typeof value === 'object' ? field : parent)) return false;
  }
  return true;
}

/** Whether applying the object again would change the live one. Far cheaper than trying it. */
export function hasDrifted(applied: ApiObject, live: ApiObject): boolean {
  const { labels, annotations } = withoutApplyNotes(applied).metadata;
  if (!covers(labels, live.metadata.labels, '') || !covers(annotations, live.metadata.annotations, '')) return true;
  // A first generation's spec is the one that was applied.
  if (live.metadata.generation === 1) return false;
  const isSet = (path: readonly string[]): boolean =>
    !isEmpty(path.reduce<unknown>((value, part) => (value as Json | undefined)?.[part], live));
  if (nullFieldsOf(applied).some(isSet)) return true;
  for (const field in applied) {
    if (field !== 'metadata' && field !== 'status' && !covers((applied as Json)[field], (live as Json)[field], field))
      return true;
  }
  return false;
}
