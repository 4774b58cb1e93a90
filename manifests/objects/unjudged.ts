// Says which objects of the input no run can judge, so that a pass is not taken to speak of them.
import { waitsForOutsider } from '../../model/environment/outsiders.ts';
import { withDefaults } from '../../model/kinds/defaults/index.ts';
import { idOf, isKind, podTemplateOf } from '../../model/objects/kinds.ts';
import { type ApiObject, controllerOf } from '../../model/objects/meta.ts';
import { matchesSelector } from '../../model/objects/selectors.ts';
import type { Place } from '../input-error.ts';
import type { Notice } from '../input.ts';

/** These come only from a controller, and so are in no template. */
const OWN_LABEL = /(pod-name|pod-index|-hash|job-name)"/;

function whyUnjudged(object: ApiObject, workloads: readonly ApiObject[]): string | undefined {
  const template = podTemplateOf(object);
  if (template && !controllerOf(object) && waitsForOutsider(template)) {
    const { schedulingGates, schedulerName } = template.spec;
    const awaited = schedulingGates?.length ? 'scheduling gates' : `the scheduler ${schedulerName}`;
    return `its pods wait for ${awaited}, so they stay Pending and are not judged`;
  }
  if (!isKind(object, 'PodDisruptionBudget')) return undefined;
  const { selector } = withDefaults(object.kind, object).spec;
  if (OWN_LABEL.test(JSON.stringify(selector ?? {}))) return undefined;
  const isCovered = (workload: ApiObject): boolean =>
    workload.metadata.namespace === object.metadata.namespace &&
    matchesSelector(selector, podTemplateOf(workload)?.metadata?.labels);
  return workloads.some(isCovered) ? undefined : 'selects no pod of the input, so it holds up no drain';
}

export function unjudgedNotices(objects: readonly ApiObject[], places: ReadonlyMap<string, Place>): Notice[] {
  const workloads = objects.filter(podTemplateOf);
  return [...new Map(objects.map((object) => [idOf(object), object]))].flatMap(([id, object]) => {
    const why = whyUnjudged(object, workloads);
    return why
      ? { level: 'warning', message: `${object.kind} ${object.metadata.name}: ${why}`, place: places.get(id) }
      : [];
  });
}
