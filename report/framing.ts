// The sentences around a story's steps: where it begins, and what it was shrunk from.
import { describeAmount } from '../invariants/scheduler/scheduler-view.ts';
import { describeId, plural, series } from '../invariants/wording.ts';
import { DEFAULT_RELEASE } from '../model/releases/index.ts';
import type { Scenario } from '../model/environment/scenario.ts';
import { nodesOf, podsWanted } from '../model/environment/size.ts';
import { Annotation } from '../model/objects/annotations.ts';
import { replicasOf } from '../model/objects/apps.ts';
import { builtInKinds, idOf, isKind, kindOf, podTemplateOf } from '../model/objects/kinds.ts';
import type { ApiObject } from '../model/objects/meta.ts';
import type { Node } from '../model/objects/node.ts';
import { allocatableOf } from '../model/objects/resources.ts';
import { figuresOf, type Finding } from '../run/finding.ts';
import type { Trace } from '../traces/trace.ts';

function describeWorkload(object: ApiObject): string {
  const replicas = replicasOf(object);
  return describeId(idOf(object)) + (replicas === undefined ? '' : ` (${plural(replicas, 'replica')})`);
}

/** With their size, if the user chose it and all are alike. */
function describeNodes(nodes: readonly Node[]): string {
  const chosen = nodes.every(({ metadata }) => !metadata.annotations?.[Annotation.assumed]);
  const [cpu, ...others] = new Set(nodes.map((node) => allocatableOf(node).cpu));
  return (
    plural(nodes.length, 'node') + (chosen && cpu && others.length === 0 ? ` of ${describeAmount('cpu', cpu)}` : '')
  );
}

function describeTaints(nodes: readonly Node[]): string {
  const taints = nodes.flatMap(
    ({ metadata, spec }) =>
      spec?.taints?.map(({ key, effect }) => `${metadata.name} has the taint ${key}:${effect}`) ?? [],
  );
  return taints.length > 0 ? ` (${series(taints, 2)})` : '';
}

export function describeSetting(scenario: Scenario, { involved }: Pick<Finding, 'involved'>): string {
  const { objects, kubernetes } = scenario;
  const workloads = objects.filter(
    (object) =>
      podTemplateOf(object) ??
      (isKind(object, 'PodDisruptionBudget') ||
        (involved.includes(idOf(object)) && !isKind(object, 'Node')) ||
        (scenario.controller && !builtInKinds.has(kindOf(object)))),
  );
  const cast = workloads.length > 0 ? `${series(workloads.map(describeWorkload), 4)} on ` : '';
  const release = kubernetes === DEFAULT_RELEASE ? '' : `, in Kubernetes ${kubernetes}`;
  const nodes = nodesOf(scenario) as Node[];
  return `Starting from ${cast}${describeNodes(nodes)}${describeTaints(nodes)}${release}:`;
}

export function describeShrinking({ origin, scenario }: Trace, { length }: Finding): string | undefined {
  const sizes = [
    { noun: 'step', before: origin.length, after: length },
    { noun: 'node', before: origin.nodes, after: nodesOf(scenario).length },
    { noun: 'pod', before: origin.pods, after: podsWanted(scenario.objects) },
  ].filter(({ before, after }) => after < before);
  if (sizes.length === 0) return undefined;
  const [before, after] = (['before', 'after'] as const).map((when) =>
    series(sizes.map((size) => plural(size[when], size.noun))),
  );
  return `Shrunk from ${before} to ${after}.`;
}

/** Whether the trace speaks of the user's whole cluster, in other numbers than its replay of the smaller one. */
export function isRestated({ origin, finding }: Trace, { cause, message }: Finding): boolean {
  const isSame = cause === finding.cause && finding.message === origin.message;
  return isSame && figuresOf(origin.message) !== figuresOf(message);
}
