// A large input as small ones. Workloads that share no owner, selector, claim or webhook meet only in the room that
// they take, which the sweep tries on the whole. Random runs are spent on each by itself, so none is crowded out.
import { demandsOf, workloadVersions } from '../../manifests/nodes/demands.ts';
import { findUnmodelled } from '../../manifests/objects/unmodelled.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { nodeClassOf, nodesOf, topWorkloads } from '../../model/environment/size.ts';
import { POLICY_BINDING, type PolicyBinding } from '../../model/objects/admission-policy.ts';
import { DEFINITION } from '../../model/objects/definitions.ts';
import { idOf, isKind, podTemplateOf } from '../../model/objects/kinds.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { HOSTNAME_LABEL, type Node } from '../../model/objects/node.ts';
import { namesIn, References } from './references.ts';
import { FEW_WORKLOADS } from './sweep.ts';

/** These matter only to what refers to them or is selected by them. Any other kind may bear on its whole namespace. */
const OF_ONE_WORKLOAD = new Set([
  'Service',
  'Endpoints',
  'EndpointSlice',
  'PodDisruptionBudget',
  'HorizontalPodAutoscaler',
  'ScaledObject',
  'ControllerRevision',
  'ConfigMap',
  'Secret',
  'ServiceAccount',
]);
const SPARE_NODES = 2;

const hasParameters = (object: ApiObject): boolean =>
  object.kind === POLICY_BINDING && (object as PolicyBinding).spec.paramRef !== undefined;

/** Whatever acts on the cluster as a whole ties all workloads together. */
function isIndivisible({ controller, ownProperties, ownWebhooks, descheduler, helm, ...scenario }: Scenario): boolean {
  return (
    [controller, ownProperties?.[0], ownWebhooks?.[0], descheduler, helm].some((part) => part !== undefined) ||
    scenario.operations.length + scenario.focus.length > 0 ||
    Boolean(scenario.settings['cluster-autoscaler']) ||
    // An admission policy denies everything once its parameters are left behind.
    scenario.objects.some((object) => object.kind === 'NodePool' || hasParameters(object))
  );
}

/** Those that are named, and of each class one for every pod and some to spare: a slice never has less room. */
function nodesFor(members: readonly ApiObject[], nodes: readonly Node[]): Node[] {
  const demands = demandsOf(workloadVersions(members, []));
  const wanted = demands.reduce((sum, { peak }) => sum + peak, SPARE_NODES);
  const named = new Set(members.flatMap((member) => [...namesIn(member)]));
  const counts = new Map<number, number>();
  return nodes.filter((node) => {
    const { name, labels } = node.metadata;
    if (named.has(name) || named.has(labels?.[HOSTNAME_LABEL] ?? name)) return true;
    const count = (counts.get(nodeClassOf(node)) ?? 0) + 1;
    counts.set(nodeClassOf(node), count);
    return count <= wanted;
  });
}

/** None for an input that is small, or that does not come apart. */
export function slicesOf(scenario: Scenario): Scenario[] {
  const workloads = topWorkloads(scenario);
  if (workloads.length <= FEW_WORKLOADS || isIndivisible(scenario)) return [];
  const inert = new Set(
    findUnmodelled(scenario.objects).flatMap(({ object, field }) => (field === null ? object : [])),
  );
  const isInert = (object: ApiObject): boolean => inert.has(idOf(object)) && object.kind !== DEFINITION;
  const objects = scenario.objects.filter((object) => !isKind(object, 'Node'));
  const references = new References(objects, isInert);
  const isOwn = (object: ApiObject): boolean =>
    podTemplateOf(object) !== undefined ||
    OF_ONE_WORKLOAD.has(object.kind) ||
    isInert(object) ||
    references.isClaimed(object);
  const shared = objects.filter((object) => !isOwn(object));
  const nodes = nodesOf(scenario) as Node[];

  const slices: Scenario[] = [];
  const placed = new Set<ApiObject>();
  for (const workload of workloads) {
    if (placed.has(workload)) continue;
    const own = references.closure([workload]);
    for (const member of own) placed.add(member);
    const namespaces = new Set([undefined, ...[...own].map(({ metadata }) => metadata.namespace)]);
    const around = shared.filter(({ metadata }) => namespaces.has(metadata.namespace));
    const members = references.closure([...own, ...around]);
    const kept = new Set([...members, ...nodesFor([...members], nodes)]);
    slices.push({ ...scenario, objects: scenario.objects.filter((object) => kept.has(object)) });
  }
  return slices.length > 1 ? slices : [];
}
