// Nodes, disruption budgets and priority classes. Upstream: core/, policy/ and scheduling/validation.
import type { Node } from '../../objects/node.ts';
import type { PodDisruptionBudget, PriorityClass } from '../../objects/policy.ts';
import { all, at, countOrPercent, type Errors, inRange, NONE, oneOf, refuse } from './errors.ts';
import { immutable } from './immutable.ts';
import { checkSelector } from './metadata.ts';
import { checkAmounts } from './resources.ts';
import { checkTaints } from './scheduling.ts';

export function checkNode({ spec, status }: Node): Errors {
  return all(
    at('spec.taints', checkTaints(spec?.taints)),
    at('status.capacity', checkAmounts(status?.capacity)),
    at('status.allocatable', checkAmounts(status?.allocatable)),
  );
}

export function checkNodeUpdate(next: Node, previous: Node): Errors {
  const assigned = previous.spec?.podCIDR;
  return all(
    checkNode(next),
    refuse(!!assigned && next.spec?.podCIDR !== assigned, 'spec.podCIDR', 'field is immutable'),
  );
}

export function checkBudget({ spec }: PodDisruptionBudget): Errors {
  if (!spec) return NONE;
  const both = spec.minAvailable !== undefined && spec.maxUnavailable !== undefined;
  return all(
    refuse(both, 'spec.maxUnavailable', 'may not be set beside minAvailable'),
    at('spec.minAvailable', countOrPercent(spec.minAvailable)),
    at('spec.maxUnavailable', countOrPercent(spec.maxUnavailable)),
    at('spec.selector', checkSelector(spec.selector)),
    at('spec.unhealthyPodEvictionPolicy', oneOf(spec.unhealthyPodEvictionPolicy, 'IfHealthyBudget', 'AlwaysAllow')),
  );
}

const SYSTEM_PRIORITIES: ReadonlyMap<string, number> = new Map([
  ['system-cluster-critical', 2_000_000_000],
  ['system-node-critical', 2_000_001_000],
]);

export function checkPriorityClass({ metadata: { name = '' }, value, preemptionPolicy }: PriorityClass): Errors {
  return all(
    name.startsWith('system-')
      ? refuse(
          SYSTEM_PRIORITIES.get(name) !== (value ?? 0),
          'metadata.name',
          'system- is kept for the built-in classes',
        )
      : at('value', inRange(value, -(2 ** 31), 1_000_000_000)),
    at('preemptionPolicy', oneOf(preemptionPolicy, 'PreemptLowerPriority', 'Never')),
  );
}

export function checkPriorityClassUpdate(next: PriorityClass, previous: PriorityClass): Errors {
  return immutable(next, previous, 'value', 'preemptionPolicy');
}
