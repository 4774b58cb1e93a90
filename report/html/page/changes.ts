// Objects' diffs: what a step wrote or delivered, and what a stale copy lacks.
import { ABSENT, type FieldChange, type ObjectData, type PageData, type Touch, valueAt } from './data.ts';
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
  const isNew = object.versions[version - 1]?.life !== object.versions[version]?.life;
  const what = how === 'wrote' ? `is ${isNew ? 'created' : 'changed'} in the store` : 'as the watch event brings it';
  return [title(what), listed(combined(data, object, version, version))];
}

export function stepDiff(data: PageData, step: number): Child[] {
  const diffs = data.steps[step]?.touches?.flatMap((touch) => touchDiff(data, touch));
  return [
    element('h2', '', 'What this step changes'),
    ...(diffs ?? [element('p', 'none', 'No object in the store or in a cache.')]),
  ];
}

export function unseenDiff(data: PageData, step: number, object: ObjectData, viewer: number): Child[] {
  const [held = ABSENT] = valueAt(object.views[viewer], step) ?? [];
  const stored = valueAt(object.store, step) ?? ABSENT;
  const copy = object.versions[held];
  const truth = object.versions[stored];
  const title = element(
    'h2',
    '',
    `What the ${data.viewers[viewer]?.name} has not seen of ${object.kind} ${object.name}`,
  );
  if (!truth) return [title, element('p', '', 'It has left the store.')];
  if (!copy) return [title, element('p', '', `All of it. In the store it is: ${truth.summary}.`)];
  if (copy.life !== truth.life) return [title, element('p', '', 'It was deleted, and another has taken its name.')];
  return [title, listed(combined(data, object, held + 1, stored))];
}
