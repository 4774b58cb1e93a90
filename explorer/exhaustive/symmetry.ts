// Interchangeable nodes. While no step has named any of some nodes that differ only in name, a tie or a fault that
// picks one of them leads to a mirror image of what picking another does. Only the first is tried.
import type { Action } from '../../model/client/actions.ts';
import type { Scenario } from '../../model/environment/scenario.ts';
import { usesStorage } from '../../model/environment/storage.ts';
import { kubeletName } from '../../model/kubelet/kubelet.ts';
import type { ApiObject } from '../../model/objects/meta.ts';
import { HOSTNAME_LABEL, ZONE_LABEL } from '../../model/objects/node.ts';
import { SAMPLING_THRESHOLD } from '../../model/scheduler/snapshot.ts';

/** Groups of at least two nodes' names. */
export type Twins = readonly (readonly string[])[];

/** With only these, nothing but a scheduling tie or a fault singles out a node, and its action then names it. */
const IMPARTIAL_KINDS = new Set([
  ...['Pod', 'ReplicaSet', 'Deployment', 'StatefulSet', 'Job', 'CronJob', 'HorizontalPodAutoscaler'],
  ...['Service', 'PodDisruptionBudget', 'PriorityClass', 'Namespace', 'ServiceAccount', 'ConfigMap', 'Secret'],
]);

const zoneOf = (node: ApiObject): string | undefined => node.metadata.labels?.[ZONE_LABEL];

/** `sought` is text that may name a node, beside the scenario. */
export function twinsOf(scenario: Scenario, sought = ''): Twins {
  const nodes = scenario.objects.filter(({ kind }) => kind === 'Node');
  const objects = scenario.objects.filter(({ kind }) => kind !== 'Node');
  const { operations, descheduler, ownProperties = [], ownWebhooks = [] } = scenario;
  if (descheduler || operations.length + ownProperties.length + ownWebhooks.length > 0) return [];
  if (nodes.length >= SAMPLING_THRESHOLD || usesStorage(scenario)) return [];
  if (!objects.every(({ kind }) => IMPARTIAL_KINDS.has(kind))) return [];
  const rest = JSON.stringify({ ...scenario, objects }) + sought;
  // These compare a label's value with a number, and so tell nodes apart without naming one.
  if (/"operator":"(Gt|Lt)"/.test(rest)) return [];

  const groups = new Map<string, string[]>();
  for (const node of nodes) {
    const { name } = node.metadata;
    const zone = zoneOf(node);
    if (rest.includes(name)) continue;
    // Nodes that each have a zone to themselves swap their zones too.
    const isAlone = zone && !rest.includes(zone) && nodes.every((other) => other === node || zoneOf(other) !== zone);
    const shape = JSON.stringify(node, (field, value: unknown) => {
      if (field === ZONE_LABEL) return isAlone ? null : value;
      const isOwn = value === name && (field === 'name' || field === HOSTNAME_LABEL);
      return isOwn ? null : value;
    });
    groups.set(shape, [...(groups.get(shape) ?? []), name]);
  }
  return [...groups.values()].filter((group) => group.length > 1);
}

/** The fields of an action in which a node's name can stand. */
type Naming = Omit<Action, 'verb'>;

function names({ actor, kind, subject, choice }: Naming, node: string): boolean {
  return choice === node || (kind === 'Node' && subject === node) || actor === kubeletName(node);
}

/** Those that are still interchangeable after these steps, and with these tasks held back. */
export function twinsAfter(twins: Twins, actions: readonly Naming[], held: readonly string[]): Twins {
  if (twins.length === 0) return twins;
  const isUnnamed = (node: string): boolean =>
    !actions.some((action) => names(action, node) || action.subject?.endsWith(node)) &&
    !held.some((id) => id.includes(node));
  return twins.map((group) => group.filter(isUnnamed)).filter((group) => group.length > 1);
}

/** Whether a fault strikes a node that has an earlier twin. */
export function isMirrored(twins: Twins, fault: Naming): boolean {
  return twins.some((group) => group.some((node, index) => index > 0 && names(fault, node)));
}

/** Of the other ways to settle a tie, those that mirror neither the one `taken` nor each other. */
export function unmirrored(twins: Twins, taken: Action, others: readonly Action[]): readonly Action[] {
  if (twins.length === 0) return others;
  const groupOf = ({ choice = '' }: Action): unknown => twins.find((group) => group.includes(choice)) ?? choice;
  const tried = new Set([groupOf(taken)]);
  return others.filter((other) => !tried.has(groupOf(other)) && tried.add(groupOf(other)));
}
