// Drops the fields that a release does not know, or has behind a feature gate that is off. Every write comes
// through here, so it edits with spreads, and not with immer.
import type { Path } from '../kinds/validation/errors.ts';
import { isRecord, type Json, mapRecords } from '../objects/edit.ts';
import type { ApiObject } from '../objects/meta.ts';

type Edit = (record: Json) => Json;

const WORKLOADS = ['Deployment', 'ReplicaSet', 'ReplicationController', 'DaemonSet', 'StatefulSet'];
const TERMS = [
  'requiredDuringSchedulingIgnoredDuringExecution',
  'preferredDuringSchedulingIgnoredDuringExecution.podAffinityTerm',
];

/** Where upstream's shared types occur. Paths go through lists. */
const TYPES: Readonly<Record<string, readonly string[]>> = {
  Storage: ['PersistentVolume.spec', 'PersistentVolumeClaim.spec'],
  JobSpec: ['Job.spec', 'CronJob.spec.jobTemplate.spec'],
  PodSpec: [
    'Pod.spec',
    'PodTemplate.template.spec',
    'JobSpec.template.spec',
    ...WORKLOADS.map((kind) => `${kind}.spec.template.spec`),
  ],
  Container: ['PodSpec.containers', 'PodSpec.initContainers'],
  Probe: ['Container.livenessProbe', 'Container.readinessProbe', 'Container.startupProbe'],
  LifecycleHandler: ['Container.lifecycle.postStart', 'Container.lifecycle.preStop'],
  PodAffinityTerm: TERMS.flatMap((term) => [
    `PodSpec.affinity.podAffinity.${term}`,
    `PodSpec.affinity.podAntiAffinity.${term}`,
  ]),
};

/** The edits of one value, and of those inside it. */
interface Place {
  readonly edits: Edit[];
  readonly inner: Map<string, Place>;
  dropped: boolean;
}

const newPlace = (): Place => ({ edits: [], inner: new Map(), dropped: false });

const expanded = new Map<string, readonly string[][]>();

/** Each starts with a kind. */
function pathsOf(place: string): readonly string[][] {
  let paths = expanded.get(place);
  if (!paths) {
    const [head = '', ...rest] = place.split('.');
    paths = TYPES[head]?.flatMap(pathsOf).map((path) => [...path, ...rest]) ?? [[head, ...rest]];
    expanded.set(place, paths);
  }
  return paths;
}

function placesAt(root: Place, place: string): Place[] {
  return pathsOf(place).map((path) =>
    path.reduce(
      (outer, field) => outer.inner.get(field) ?? (outer.inner.set(field, newPlace()).get(field) as Place),
      root,
    ),
  );
}

function edited(record: Json, { edits, inner }: Place): Json {
  let result = record;
  for (const edit of edits) result = edit(result);
  for (const [field, place] of inner) {
    const value = result[field];
    if (value === undefined) continue;
    if (place.dropped) {
      const { [field]: _, ...rest } = result;
      result = rest;
      continue;
    }
    const next = isRecord(value) ? edited(value, place) : mapRecords(value, (item) => edited(item, place));
    if (next !== value) result = { ...result, [field]: next };
  }
  return result;
}

/** What a server makes of an object. One that has none of `fields`, and needs no edit, comes back as it is. */
export function decoder(
  fields: readonly string[],
  edits: readonly (readonly [place: string, edit: Edit])[],
): (kind: string, object: ApiObject) => ApiObject {
  let root: Place | undefined;
  const build = (): Place => {
    const built = newPlace();
    for (const field of fields) for (const place of placesAt(built, field)) place.dropped = true;
    for (const [at, edit] of edits) for (const place of placesAt(built, at)) place.edits.push(edit);
    return built;
  };
  return (kind, object) => {
    const place = (root ??= build()).inner.get(kind);
    return place ? (edited(object, place) as ApiObject) : object;
  };
}

/** Where an object has a field, such as `Container.restartPolicy`. */
export function occurrences(kind: string, object: ApiObject, field: string): Path[] {
  const find = (value: unknown, [next, ...rest]: readonly string[], path: Path): Path[] => {
    if (value === undefined) return [];
    if (next === undefined) return [path];
    if (Array.isArray(value)) return value.flatMap((item, index) => find(item, [next, ...rest], [...path, index]));
    return isRecord(value) ? find(value[next], rest, [...path, next]) : [];
  };
  return pathsOf(field).flatMap((path) => (path[0] === kind ? find(object, path.slice(1), []) : []));
}
