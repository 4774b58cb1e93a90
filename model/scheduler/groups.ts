// Pods that no selector can tell apart are counted together, so that spread and affinity never scan pods.
import { memoize } from '../objects/memo.ts';
import { controllerOf, isTerminating, type Labels } from '../objects/meta.ts';
import type { Pod } from '../objects/pod.ts';

/** Pods with the same namespace, controller, labels and inter-pod affinity. */
export interface Group {
  readonly sample: Pod;
  /** By node name. `live` leaves out terminating pods. */
  readonly counts: Map<string, { all: number; live: number }>;
}

export interface Groups {
  readonly all: Map<string, Group>;
  /** By `key=value` and by controller UID. */
  readonly index: Map<string, Set<Group>>;
  readonly withAffinity: Set<Group>;
}

const NO_LABELS: Labels = Object.freeze({});
const NO_GROUPS: readonly Group[] = [];

const pairsOf = memoize((labels: Labels) => Object.entries(labels).map(([key, value]) => `${key}=${value}`));
const textOf = memoize((value: object) => JSON.stringify(value));

export function createGroups(): Groups {
  return { all: new Map(), index: new Map(), withAffinity: new Set() };
}

function podAffinityOf({ spec: { affinity } }: Pod): object | undefined {
  return (affinity?.podAffinity ?? affinity?.podAntiAffinity) ? affinity : undefined;
}

function signatureOf(pod: Pod): string {
  const affinity = podAffinityOf(pod);
  const { namespace, labels = NO_LABELS } = pod.metadata;
  return `${namespace} ${controllerOf(pod)?.uid ?? ''}${textOf(labels)}${affinity ? textOf(affinity) : ''}`;
}

function indexValues(pod: Pod): readonly string[] {
  const pairs = pairsOf(pod.metadata.labels ?? NO_LABELS);
  const owner = controllerOf(pod);
  return owner ? [...pairs, owner.uid] : pairs;
}

function groupOf(groups: Groups, pod: Pod): Group {
  const signature = signatureOf(pod);
  let group = groups.all.get(signature);
  if (group) return group;
  groups.all.set(signature, (group = { sample: pod, counts: new Map() }));
  if (podAffinityOf(pod)) groups.withAffinity.add(group);
  for (const value of indexValues(pod)) groups.index.set(value, (groups.index.get(value) ?? new Set()).add(group));
  return group;
}

function dropGroup(groups: Groups, group: Group): void {
  groups.all.delete(signatureOf(group.sample));
  groups.withAffinity.delete(group);
  for (const value of indexValues(group.sample)) {
    const members = groups.index.get(value);
    if (members?.delete(group) && members.size === 0) groups.index.delete(value);
  }
}

export function countPod(groups: Groups, pod: Pod, node: string, sign: 1 | -1): void {
  const group = groupOf(groups, pod);
  let count = group.counts.get(node);
  if (!count) group.counts.set(node, (count = { all: 0, live: 0 }));
  count.all += sign;
  if (!isTerminating(pod)) count.live += sign;
  if (count.all > 0) return;
  group.counts.delete(node);
  if (group.counts.size === 0) dropGroup(groups, group);
}

export function groupsOwnedBy(groups: Groups, uid: string): Iterable<Group> {
  return groups.index.get(uid) ?? NO_GROUPS;
}

/** A superset of the groups that have all these labels. */
export function candidateGroups(groups: Groups, labels: Labels = NO_LABELS): Iterable<Group> {
  let fewest: Set<Group> | undefined;
  for (const pair of pairsOf(labels)) {
    const members = groups.index.get(pair);
    if (!members) return NO_GROUPS;
    if (!fewest || members.size < fewest.size) fewest = members;
  }
  return fewest ?? groups.all.values();
}
