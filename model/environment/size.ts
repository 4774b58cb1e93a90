// How big a scenario is.
import type { Store } from '../apiserver/store.ts';
import { hashValue } from '../objects/equality.ts';
import { idOf, isKind, podTemplateOf } from '../objects/kinds.ts';
import { memoize } from '../objects/memo.ts';
import { type ApiObject, controllerOf, findCondition } from '../objects/meta.ts';
import { HOSTNAME_LABEL, type Node } from '../objects/node.ts';
import { makesNoPods } from './idle.ts';
import { waitsForOutsider } from './outsiders.ts';
import { allObjects, type Scenario } from './scenario.ts';

/** The fields of a workload that say how many pods it makes. */
export const COUNTS = ['replicas', 'completions', 'parallelism'] as const;

export function countOf(object: ApiObject, field: (typeof COUNTS)[number]): number {
  const count = (object.spec as Record<string, unknown> | undefined)?.[field];
  return typeof count === 'number' && podTemplateOf(object) ? count : 0;
}

/** Roughly how many pods these objects ask for. */
export function podsWanted(objects: readonly ApiObject[]): number {
  const nodes = objects.filter((object) => isKind(object, 'Node')).length;
  const uids = new Set(objects.map((object) => podTemplateOf(object) && object.metadata.uid));
  let pods = 0;
  for (const object of objects) {
    // In a dump, a workload stands for what it controls.
    const owner = controllerOf(object);
    if (owner && uids.has(owner.uid)) continue;
    if (isKind(object, 'DaemonSet')) pods += nodes;
    else if (podTemplateOf(object)) pods += Math.max(1, ...COUNTS.map((field) => countOf(object, field)));
  }
  return pods;
}

/** The nodes and wanted pods of a live cluster. What controllers made does not count, so a storm does not raise it. */
export function clusterSize({ tables }: Store): number {
  const roots = [...tables.values()].flatMap(({ objects }) =>
    [...objects.values()].filter((each) => !each.metadata.ownerReferences),
  );
  return podsWanted(roots) + (tables.get('Node')?.objects.size ?? 0);
}

/** Whether anything in it can ever be or make a pod that runs. A step may give a pod what it waits for. */
export function holdsWorkloads(scenario: Scenario): boolean {
  if (scenario.controller !== undefined) return true;
  return allObjects(scenario).some((object) => {
    const template = podTemplateOf(object);
    if (!template) return false;
    return scenario.operations.length > 0 || (!waitsForOutsider(template) && !makesNoPods(object, scenario.objects));
  });
}

export function nodesOf({ objects }: Scenario): ApiObject[] {
  return objects.filter((object) => isKind(object, 'Node'));
}

/** The input's workloads and bare pods, without what a dump shows them to control. */
export function topWorkloads(scenario: Scenario): ApiObject[] {
  const templated = allObjects(scenario).filter((object) => podTemplateOf(object));
  const uids = new Set(templated.map(({ metadata }) => metadata.uid));
  const tops = templated.filter((object) => {
    const owner = controllerOf(object);
    return !owner || !uids.has(owner.uid);
  });
  return [...new Map(tops.map((object) => [idOf(object), object])).values()];
}

/** The same for nodes that differ only in name. */
export const nodeClassOf = memoize(({ metadata, spec, status }: Node): number => {
  const ready = findCondition(status?.conditions, 'Ready')?.status;
  const labels = { ...metadata.labels, [HOSTNAME_LABEL]: '' };
  return hashValue([labels, spec?.taints, spec?.unschedulable, status?.allocatable, ready]);
});
