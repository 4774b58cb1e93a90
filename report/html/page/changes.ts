// Objects' diffs: what a step wrote or delivered, and what a stale copy lacks.
import { ABSENT, type FieldChange, type ObjectData, type PageData, type Refresh, type Touch, valueAt } from './data.ts';
import { type Child, element } from './dom.ts';

/** Versions `from` to `to` as one change. */
function combined({ fields }: PageData, { versions }: ObjectData, from: number, to: number): FieldChange[] {
  const all = versions
    .slice(from, to + 1)
    .flatMap(({ changes }) => changes.flatMap((index) => fields.slice(index, index + 1)));
  if (from === to) return all;
  const byPath = new Map<string, FieldChange>();
  for (const [path, before, after] of all) byPath.set(path, [path, (byPath.get(path) ?? [path, before])[1], after]);
  return [...byPath.values()].filter(([, before, after]) => before !== after);
}

function listed(changes: readonly FieldChange[]): HTMLElement {
  const line = ([path, before, after]: FieldChange): HTMLElement =>
    element(
      'li',
      '',
      `${path}: `,
      before !== null && element('del', '', before || '""'),
      before !== null && after !== null && ' → ',
      after !== null && element('ins', '', after || '""'),
    );
  return element('ul', 'fields', ...changes.map(line));
}

function touchDiff(data: PageData, [index, version, how]: Touch): Child[] {
  const object = data.objects[index];
  if (!object) return [];
  const title = (what: string): HTMLElement =>
    element('h3', '', `${object.kind} ${object.name}`, element('small', '', what));
  if (version === ABSENT) return [title(how === 'wrote' ? 'leaves the store' : 'leaves the cache')];
  const isNew = object.versions[version - 1]?.incarnation !== object.versions[version]?.incarnation;
  const what = how === 'wrote' ? `is ${isNew ? 'created' : 'changed'} in the store` : 'as the watch event brings it';
  return [title(what), listed(combined(data, object, version, version))];
}

/** What a cache holds now that it has listed again, been emptied or been filled anew. */
function refreshed({ objects, viewers }: PageData, step: number, [index, viewer]: Refresh): Child {
  const object = objects[index];
  const [was, is] = [step - 1, step].map((at) => object?.versions[valueAt(object.views[viewer], at)?.[0] ?? ABSENT]);
  const change: FieldChange = [
    `${object?.kind} ${object?.name} in the ${viewers[viewer]?.name}'s cache`,
    was?.summary ?? null,
    is?.summary ?? null,
  ];
  return listed([change]);
}

export function stepDiff(data: PageData, step: number): Child[] {
  const { touches = [], caches, refreshes = [] } = data.steps[step] ?? {};
  const diffs = [
    ...touches.flatMap((touch) => touchDiff(data, touch)),
    ...(caches === undefined ? [] : [element('p', '', caches)]),
    ...refreshes.map((refresh) => refreshed(data, step, refresh)),
  ];
  return diffs.length > 0 ? diffs : [element('p', 'none', 'No object in the store or in a cache.')];
}

export function unseenDiff(data: PageData, step: number, object: ObjectData, viewer: number): Child[] {
  const [held = ABSENT, , nodes] = valueAt(object.views[viewer], step) ?? [];
  const stored = valueAt(object.store, step) ?? ABSENT;
  const copy = object.versions[held];
  const truth = object.versions[stored];
  const title = element(
    'h2',
    '',
    `What the ${data.viewers[viewer]?.name}${nodes ? ` on ${nodes}` : ''} has not seen of ${object.kind} ${object.name}`,
  );
  if (!truth) return [title, element('p', '', 'It has left the store.')];
  if (!copy) return [title, element('p', '', `All of it. In the store it is: ${truth.summary}.`)];
  if (copy.incarnation !== truth.incarnation)
    return [title, element('p', '', 'It was deleted, and another has taken its name.')];
  return [title, listed(combined(data, object, held + 1, stored))];
}
