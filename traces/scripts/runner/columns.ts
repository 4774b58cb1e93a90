// The columns that a script can ask for: kubectl's, a few more, and any field.
import { LineError } from '../../../manifests/lines/words.ts';
import { podTemplateOf } from '../../../model/objects/kinds.ts';
import { type ApiObject, controllerOf } from '../../../model/objects/meta.ts';
import type { Pod } from '../../../model/objects/pod.ts';
import { cellsOf, headerOf } from '../../../model/kinds/columns/index.ts';

export interface Column {
  readonly title: string;
  cell(object: ApiObject, now: number): string;
}

export const NOTHING = '-';

const MORE: Readonly<Record<string, (object: ApiObject) => unknown>> = {
  PHASE: (object) => (object as Pod).status?.phase,
  OWNER: (object) => controllerOf(object)?.name,
  IMAGE: (object) => (podTemplateOf(object) ?? (object as Pod)).spec.containers.map(({ image }) => image),
  REVISION: (object) => object.metadata.annotations?.['deployment.kubernetes.io/revision'],
};

/** A path goes through lists. `[key=value]` picks from one. */
function follow(values: readonly unknown[], part: string): unknown[] {
  const read = (value: unknown, key: string): unknown => (value as Record<string, unknown>)[key];
  const [, key, wanted] = /^\[(.+)=(.*)\]$/.exec(part) ?? [];
  if (key !== undefined) return values.filter((value) => read(value, key) === wanted);
  return values.flatMap((value) => read(value, part) ?? []);
}

function show(value: unknown): string {
  const items = [value ?? []].flat().map((item) => (typeof item === 'object' ? JSON.stringify(item) : String(item)));
  return items.join(',') || NOTHING;
}

export function isColumn(word: string): boolean {
  return /^[A-Z]/.test(word);
}

/** `STATUS`, or `TITLE:path`, such as `READY:status.conditions[type=Ready].status`. */
export function parseColumn(kind: string, word: string): Column {
  const [title = '', path] = word.split(/:(.*)/);
  const parts = path?.match(/\[[^\]]*\]|[^.[]+/g);
  if (parts) return { title, cell: (object) => show(parts.reduce<unknown[]>(follow, [object])) };
  const more = MORE[title];
  if (more) return { title, cell: (object) => show(more(object)) };
  const index = headerOf(kind).indexOf(title);
  if (index < 0) throw new LineError(`a ${kind} has no column ${title}; for a field, write ${title}:status.phase`);

  return { title, cell: (object, now) => cellsOf(object, now)[index]?.replace('<none>', NOTHING) ?? NOTHING };
}
