// Label and node selectors as objects hold them.
import type { Labels } from './meta.ts';
import type { Node } from './node.ts';
import type { PodSpec } from './pod.ts';

export type Requirement = Readonly<{
  key: string;
  operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | 'Gt' | 'Lt';
  values?: readonly string[];
}>;
export type LabelSelector = Readonly<{ matchLabels?: Labels; matchExpressions?: readonly Requirement[] }>;
export type NodeSelectorTerm = Readonly<{
  matchExpressions?: readonly Requirement[];
  matchFields?: readonly Requirement[];
}>;
export type NodeSelector = Readonly<{ nodeSelectorTerms: readonly NodeSelectorTerm[] }>;

/** A label may be named `constructor`, which every plain object inherits. */
export function labelValue(labels: Labels | undefined, key: string): string | undefined {
  const value = labels?.[key];
  return typeof value === 'string' ? value : undefined;
}

export function meetsRequirement({ operator, values = [] }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
    case 'Lt':
      if (value === undefined || !/^[+-]?\d+$/.test(value)) return false;
      return operator === 'Gt' ? Number(value) > Number(values[0]) : Number(value) < Number(values[0]);
  }
}

export function hasLabels(wanted: Labels | undefined, labels: Labels | undefined): boolean {
  for (const key in wanted) if (labels?.[key] !== wanted[key]) return false;
  return true;
}

/** An absent selector matches nothing, and an empty one everything. */
export function matchesSelector(selector: LabelSelector | undefined, labels: Labels | undefined): boolean {
  if (!selector || !hasLabels(selector.matchLabels, labels)) return false;
  return selector.matchExpressions?.every((each) => meetsRequirement(each, labelValue(labels, each.key))) ?? true;
}

/** An empty term matches no node. */
export function matchesNodeTerm({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm, node: Node): boolean {
  return (
    matchExpressions.length + matchFields.length > 0 &&
    matchesSelector({ matchExpressions }, node.metadata.labels) &&
    matchFields.every((field) => meetsRequirement(field, node.metadata.name))
  );
}

/** Whether the node meets the pod's `nodeSelector` and its required node affinity. */
export function matchesNodeAffinity(spec: PodSpec, node: Node): boolean {
  if (!hasLabels(spec.nodeSelector, node.metadata.labels)) return false;
  const required = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  return required?.nodeSelectorTerms.some((term) => matchesNodeTerm(term, node)) ?? true;
}
