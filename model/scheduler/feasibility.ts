// Runs the filters over the nodes. Upstream: findNodesThatFitPod in pkg/scheduler/schedule_one.go.
import { uidOf } from '../objects/meta.ts';
import { type Pod, priorityOf } from '../objects/pod.ts';
import { type NodeTest, type Rejection, rejection } from './filters/filter.ts';
import { filters } from './filters/index.ts';
import { namedNodes } from './filters/node.ts';
import type { SchedulerMemory } from './memory.ts';
import { charge, type KnownNode, knownNode, listNodes, refund, SAMPLING_THRESHOLD, type Snapshot } from './snapshot.ts';

export type View = Pick<SchedulerMemory, 'snapshot' | 'nominations' | 'nextNode'>;

export interface Diagnosis {
  readonly feasible: KnownNode[];
  readonly rejected: Map<KnownNode, Rejection>;
  /** Why the nodes that were never tried are out. */
  readonly others: Rejection | undefined;
}

const NOT_NAMED = rejection('NodeAffinity', false, "node(s) didn't satisfy plugin(s) [NodeAffinity]");
const NONE_NAMED = { ...rejection('NodeAffinity', false, 'pod affinity terms conflict'), ofEveryNode: true };

function allFilters(pod: Pod, snapshot: Snapshot): NodeTest {
  const tests: NodeTest[] = [];
  for (const filter of filters) {
    const test = filter.prepare(pod, snapshot);
    if (test) tests.push(test);
  }
  return (info) => {
    for (const test of tests) {
      const rejected = test(info);
      if (rejected) return rejected;
    }
    return undefined;
  };
}

/** A node must do both with and without the pods of equal or higher priority that are nominated for it. */
export function nodeTest({ snapshot, nominations }: View, pod: Pod): NodeTest {
  const asItIs = allFilters(pod, snapshot);
  if (nominations.size === 0) return asItIs;
  const ahead = [...nominations.values()].filter(
    (other) => priorityOf(other.pod) >= priorityOf(pod) && uidOf(other.pod) !== uidOf(pod),
  );
  return (info) => {
    const expected = ahead.filter(({ node }) => node === info.name);
    if (expected.length === 0) return asItIs(info);
    for (const other of expected) charge(snapshot, other.pod, info.name);
    const rejected = allFilters(pod, snapshot)(info);
    for (const other of expected) refund(snapshot, other.pod, info.name);
    return rejected ?? asItIs(info);
  };
}

/** The adaptive percentageOfNodesToScore. */
export function enoughNodes(count: number): number {
  if (count < SAMPLING_THRESHOLD) return count;
  const percentage = Math.max(5, 50 - Math.floor(count / 125));
  return Math.max(SAMPLING_THRESHOLD, Math.floor((count * percentage) / 100));
}

export function findFeasibleNodes(view: View, pod: Pod): Diagnosis {
  const { snapshot } = view;
  for (const filter of filters) {
    const others = filter.refuse?.(pod, snapshot);
    if (others) return { feasible: [], rejected: new Map(), others };
  }
  const test = nodeTest(view, pod);
  const names = namedNodes(pod);
  const others = names && (names.length > 0 ? NOT_NAMED : NONE_NAMED);
  const diagnosis: Diagnosis = { feasible: [], rejected: new Map(), others };
  const visit = (info: KnownNode): void => {
    const rejected = test(info);
    if (rejected) diagnosis.rejected.set(info, rejected);
    else diagnosis.feasible.push(info);
  };
  const nominated = knownNode(snapshot, pod.status?.nominatedNodeName);
  if (nominated) visit(nominated);
  if (diagnosis.feasible.length > 0) return diagnosis;

  const all = listNodes(snapshot);
  const nodes = names?.flatMap((name) => knownNode(snapshot, name) ?? []) ?? all;
  const enough = enoughNodes(nodes.length);
  const start = enough < nodes.length ? view.nextNode : 0;
  let visited = 0;
  while (visited < nodes.length && diagnosis.feasible.length < enough) {
    visit(nodes[(start + visited++) % nodes.length] as KnownNode);
  }
  if (all.length > SAMPLING_THRESHOLD) view.nextNode = (view.nextNode + visited) % all.length;
  return diagnosis;
}

export function rejectingFilters({ rejected, others }: Diagnosis): string[] {
  const names = new Set(others && [others.filter]);
  for (const { filter } of rejected.values()) names.add(filter);
  return [...names];
}

/** Upstream's FitError, which is the API's own text: `0/3 nodes are available: 3 Insufficient cpu.` */
export function fitError(nodes: number, rejected: Iterable<Rejection>, others: Rejection | undefined): string {
  const prefix = `0/${nodes} nodes are available:`;
  if (others?.ofEveryNode) return `${prefix} ${others.reasons.join()}.`;
  const counts = new Map<string, number>();
  const count = ({ reasons }: Rejection, times: number): void => {
    for (const reason of reasons) counts.set(reason, (counts.get(reason) ?? 0) + times);
  };
  let untried = nodes;
  for (const each of rejected) {
    count(each, 1);
    untried--;
  }
  if (others && untried > 0) count(others, untried);
  const parts = [...counts].map(([reason, times]) => `${times} ${reason}`);
  return `${prefix} ${parts.sort().join(', ')}.`;
}

export const NO_NODES = 'no nodes available to schedule pods';
