// One version of an object, of any kind: in a few words, and as the fields that changed.
import { plural } from '../../invariants/wording.ts';
import { isRecord } from '../../model/objects/edit.ts';
import { isKind, kindOf } from '../../model/objects/kinds.ts';
import { type ApiObject, isTerminating } from '../../model/objects/meta.ts';
import { isReady } from '../../model/objects/pod.ts';
import { cellsOf, headerOf, TABLED_KINDS } from '../../model/kinds/columns/index.ts';
import { podStatus } from '../../model/kinds/columns/pod-status.ts';
import { clip } from '../clip.ts';
import type { FieldChange } from './page/data.ts';

const MOST_FIELDS = 80;
const MOST_FACTS = 3;
const LONGEST_VALUE = 200;
const SILENT = /^(apiVersion|kind|metadata\.(name|namespace|resourceVersion|creationTimestamp|managedFields))$/;
/** Times that accompany another change. */
const STAMPS = /\.last(Transition|Update|Probe|Heartbeat)Time$/;
/** Columns that seldom change, or that change without a write. */
const DULL_COLUMNS = /^(AGE|ROLES|ZONE|LAST .*)$/;

/** A list's items go by their type or name if those tell them apart, so that an insertion moves nothing. */
function partsOf(value: unknown): Map<string, unknown> | undefined {
  if (isRecord(value)) return new Map(Object.entries(value).map(([key, part]) => [`.${key}`, part]));
  if (!Array.isArray(value)) return undefined;
  const names = value.map((item: unknown) => (isRecord(item) ? (item.type ?? item.name) : undefined));
  const named = names.every((name) => typeof name === 'string') && new Set(names).size === names.length;
  return new Map(value.map((item: unknown, index) => [`[${named ? String(names[index]) : index}]`, item]));
}

function* differences(before: unknown, after: unknown, path: string): Generator<FieldChange> {
  if (before === after || SILENT.test(path)) return;
  const old = partsOf(before);
  const fresh = partsOf(after);
  const leaf = (value: unknown): string | null =>
    value === undefined || typeof value === 'object' ? null : clip(String(value), LONGEST_VALUE);
  if (leaf(before) !== null || leaf(after) !== null) yield [path, leaf(before), leaf(after)];
  for (const key of new Set([...(old?.keys() ?? []), ...(fresh?.keys() ?? [])]))
    yield* differences(old?.get(key), fresh?.get(key), path ? path + key : key.slice(1));
}

export function changedFields(previous: ApiObject | undefined, next: ApiObject): FieldChange[] {
  const all = [...differences(previous, next, '')].map(([path, before, after]): FieldChange =>
    // A user's controller may have written one.
    next.kind === 'Secret' && /^(data|stringData)\b/.test(path)
      ? [path, before && '(hidden)', after && '(hidden)']
      : [path, before, after],
  );
  const telling = all.filter(([path]) => !STAMPS.test(path));
  const isMetadata = ([path]: FieldChange): number => Number(path.startsWith('metadata.'));
  const fields = (telling.length > 0 ? telling : all).sort((a, b) => isMetadata(a) - isMetadata(b));
  if (fields.length <= MOST_FIELDS) return fields;
  return [...fields.slice(0, MOST_FIELDS), ['…', null, `and ${plural(fields.length - MOST_FIELDS, 'more field')}`]];
}

function columnFacts(object: ApiObject): string[] {
  const cells = cellsOf(object, 0);
  return headerOf(kindOf(object)).flatMap((column, index) => {
    const cell = (cells[index] ?? '').replaceAll('node.kubernetes.io/', '').replace(/,|:(?=[A-Z])/g, '$& ');
    if (DULL_COLUMNS.test(column) || /^(<none>|N\/A|<unset>|)$/.test(cell)) return [];
    return column === 'STATUS' ? cell : `${column.toLowerCase()} ${cell}`;
  });
}

function plainFacts(object: ApiObject): string[] {
  const { spec, status, data } = object as Readonly<Record<string, unknown>>;
  return [spec, status, object.kind === 'Secret' ? undefined : data]
    .flatMap((part) => (isRecord(part) ? Object.entries(part) : []))
    .filter(([key, value]) => typeof value !== 'object' && key !== 'observedGeneration')
    .map(([key, value]) => `${key} ${clip(String(value), 24)}`);
}

export function summaryOf(object: ApiObject): string {
  if (isKind(object, 'Pod')) {
    const status = podStatus(object);
    const { nodeName } = object.spec;
    return (
      (status !== 'Running' ? status : isReady(object) ? 'Ready' : 'Not ready') +
      (nodeName ? ` on ${nodeName}` : ', no node')
    );
  }
  const facts = TABLED_KINDS.includes(kindOf(object)) ? columnFacts(object) : plainFacts(object);
  const told = [...(isTerminating(object) ? ['Terminating'] : []), ...facts];
  return [...new Set(told)].slice(0, MOST_FACTS).join(', ') || 'exists';
}
