// From a finding to the line of the input that has to change.
import { DESCHEDULER_POLICY, type Site } from '../invariants/site.ts';
import type { Place } from '../manifests/input-error.ts';
import type { Loaded } from '../manifests/input.ts';
import { templatePath } from '../manifests/objects/annotations.ts';
import { formatPath, type Path } from '../model/kinds/validation/errors.ts';
import { objectsOf } from '../model/environment/operations/operation.ts';
import { allObjects, type Scenario } from '../model/environment/scenario.ts';
import { deepEqual } from '../model/objects/equality.ts';
import { idOf } from '../model/objects/kinds.ts';
import type { ApiObject } from '../model/objects/meta.ts';
import type { Finding } from '../run/finding.ts';
import type { Trace } from '../traces/trace.ts';

export interface Field {
  /** The object's id. */
  readonly object: string;
  /** `spec.template.spec.tolerations[0]` */
  readonly path: string;
}

export interface Location {
  readonly place: Place;
  /** Absent when the place is merely that of the finding's object. */
  readonly field?: Field;
}

function pathIn(object: ApiObject, { inPod, path }: Site): Path {
  return inPod ? [...(templatePath(object) ?? []), 'spec', ...path] : path;
}

/** Absent if the finding names no field of an object that the user wrote. */
export function fieldOf(scenario: Scenario, { site, object: own }: Finding): Field | undefined {
  const id = site?.object ?? own;
  if (site && id === DESCHEDULER_POLICY) return { object: id, path: formatPath(site.path) };
  const object = site && allObjects(scenario).find((each) => idOf(each) === id);
  return object && { object: idOf(object), path: formatPath(pathIn(object, site)) };
}

/** Of an object that is applied more than once, the version that is in force at the trace's end. */
function manifestOf(
  { written }: Loaded,
  { scenario }: Trace,
  id: string | undefined,
): Loaded['written'][number] | undefined {
  const versions = written.filter(({ object }) => idOf(object) === id);
  const applied = scenario.operations.flatMap(objectsOf).findLast((object) => idOf(object) === id);
  return applied ? (versions.findLast(({ object }) => deepEqual(object, applied)) ?? versions.at(-1)) : versions[0];
}

export function locate(loaded: Loaded, trace: Trace): Location | undefined {
  const { site, object } = trace.finding;
  const field = fieldOf(trace.scenario, trace.finding);
  if (site?.object === DESCHEDULER_POLICY && loaded.deschedulerPolicy)
    return { place: loaded.deschedulerPolicy.placeOf(site.path), field };
  const holder = field && manifestOf(loaded, trace, field.object);
  if (site && holder) return { place: holder.placeOf(pathIn(holder.object, site)), field };
  const own = manifestOf(loaded, trace, object);
  return own && { place: own.placeOf([]) };
}
