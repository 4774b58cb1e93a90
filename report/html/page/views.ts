// The store beside each component's caches.
import { ABSENT, type ObjectData, type PageData, valueAt, type Viewer } from './data.ts';
import { type Child, classes, element, titled } from './dom.ts';

/** How a stale copy differs from the store's, in a few words. */
function staleText({ versions }: ObjectData, held: number, stored: number): string {
  const copy = versions[held];
  const truth = versions[stored];
  if (!copy) return 'not seen yet';
  if (!truth) return `still ${copy.summary}`;
  if (copy.incarnation !== truth.incarnation) return `an earlier one: ${copy.summary}`;
  if (copy.summary === truth.summary) return 'an older version';
  const known = truth.summary.split(', ');
  const parts = copy.summary.split(', ');
  // Of a long summary, only what differs.
  return (parts.length > 2 && parts.filter((part) => !known.includes(part)).join(', ')) || copy.summary;
}

/** On a phone a cell stands under no column, and shows this instead. */
function labelled(viewer: string, cell: HTMLElement): HTMLElement {
  cell.dataset.viewer = viewer;
  return cell;
}

export function isPresent({ store, views }: ObjectData, step: number): boolean {
  return (valueAt(store, step) ?? ABSENT) !== ABSENT || Object.values(views).some((track) => valueAt(track, step));
}

export function viewRows(
  data: PageData,
  step: number,
  shown: readonly number[],
  onStale: (object: ObjectData, viewer: number) => void,
): Child[] {
  const touched = data.steps[step]?.touches?.map(([object]) => object) ?? [];
  const viewers = [...data.viewers.entries()]
    .filter(([, { idle }]) => !idle)
    .sort(([, a], [, b]) => Number(b.witness) - Number(a.witness));

  const head = ({ name, lag, witness }: Viewer): HTMLElement =>
    element(
      'th',
      classes({ witness }),
      name,
      element('small', valueAt(lag, step) ? 'lag' : '', valueAt(lag, step) ?? ''),
    );

  const cell = (object: ObjectData, viewer: number, { name, witness }: Viewer, stored: number): HTMLElement => {
    const view = valueAt(object.views[viewer], step);
    if (!view) return titled(element('td', 'none unwatched', '–'), `Not in the ${name}'s watches`);
    const where = view[2] === undefined ? '' : ` on ${view[2]}`;
    if (!view[1]) return titled(element('td', 'fresh', `✓ same${where}`), object.versions[view[0]]?.summary ?? '');
    const button = element('button', '', element('b', '', `stale${where}: `), staleText(object, view[0], stored));
    button.addEventListener('click', () => onStale(object, viewer));
    return element('td', classes({ stale: true, witness }), titled(button, 'Show what it has not seen'));
  };

  const row = (index: number): Child => {
    const object = data.objects[index];
    if (!object) return undefined;
    const stored = valueAt(object.store, step) ?? ABSENT;
    return element(
      'tr',
      classes({ touched: touched.includes(index), involved: object.involved }),
      element('th', '', element('small', '', object.kind), object.name),
      labelled(
        'the store',
        element('td', classes({ none: stored === ABSENT }), object.versions[stored]?.summary ?? 'gone'),
      ),
      ...viewers.map(([viewer, each]) => labelled(each.name, cell(object, viewer, each, stored))),
    );
  };

  const heads = [
    element('th', '', 'object'),
    element('th', '', 'the store', element('small', '', 'the truth')),
    ...viewers.map(([, each]) => head(each)),
  ];
  return [element('thead', '', element('tr', '', ...heads)), element('tbody', '', ...shown.map(row))];
}
