// The default score plugins, with upstream's integer arithmetic. Upstream: pkg/scheduler/framework/plugins.
// ImageLocality is left out: no node lists its images. Spread is in spread-score.ts.
import type { ApiObject } from '../objects/meta.ts';
import type { Pod, PodAffinityTerm } from '../objects/pod.ts';
import { podRequests } from '../objects/resources.ts';
import { matchesNodeTerm } from '../objects/selectors.ts';
import { isTolerated } from '../objects/taints.ts';
import { requiredTerms } from './filters/pod-affinity.ts';
import { type KnownNode, nonZeroRequests, SAMPLING_THRESHOLD, type Snapshot } from './snapshot.ts';
import { type DomainTally, tallyAt, tallyGroup, termGroups, termSelects } from './topology.ts';

export const MAX_SCORE = 100;

export interface Scoring {
  readonly pod: Pod;
  readonly feasible: readonly KnownNode[];
  readonly snapshot: Snapshot;
  readonly services: () => readonly ApiObject[];
}

/** A score from 0 to 100 for each feasible node, or nothing if all would get the same. */
export type ScorePlugin = (scoring: Scoring) => readonly number[] | undefined;
export type WeightedScore = readonly [plugin: ScorePlugin, weight: number];

function normalize(raw: readonly number[]): number[] {
  const most = Math.max(...raw);
  return raw.map((score) => (most === 0 ? 0 : Math.floor((MAX_SCORE * score) / most)));
}

export const taintToleration: ScorePlugin = ({ pod, feasible }) => {
  if (!feasible.some(({ node }) => node.spec?.taints?.length)) return undefined;
  const untolerated = feasible.map(
    ({ node }) =>
      node.spec?.taints?.filter(
        (taint) => taint.effect === 'PreferNoSchedule' && !isTolerated(taint, pod.spec.tolerations),
      ).length ?? 0,
  );
  return normalize(untolerated).map((score) => MAX_SCORE - score);
};

export const nodeAffinity: ScorePlugin = ({ pod, feasible }) => {
  const terms = pod.spec.affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution;
  if (!terms) return undefined;
  return normalize(
    feasible.map(({ node }) =>
      terms.reduce((sum, { weight, preference }) => sum + (matchesNodeTerm(preference, node) ? weight : 0), 0),
    ),
  );
};

function freeShare(requested: number, allocatable: number): number {
  return requested >= allocatable ? 0 : Math.floor(((allocatable - requested) * MAX_SCORE) / allocatable);
}

export const leastAllocated: ScorePlugin = ({ pod, feasible }) => {
  const { cpu = 0, memory = 0 } = nonZeroRequests(pod.spec);
  return feasible.map(({ nonZeroCpu, nonZeroMemory, allocatable }) => {
    const { cpu: cpus = 0, memory: bytes = 0 } = allocatable;
    const sum = freeShare(nonZeroCpu + cpu, cpus) + freeShare(nonZeroMemory + memory, bytes);
    return cpus > 0 && bytes > 0 ? Math.floor(sum / 2) : sum;
  });
};

export function balancedAllocation({ skipsBestEffort }: { skipsBestEffort: boolean }): ScorePlugin {
  return ({ pod, feasible }) => {
    const { cpu = 0, memory = 0 } = podRequests(pod.spec);
    if (skipsBestEffort && cpu === 0 && memory === 0) return undefined;
    return feasible.map(({ requested, allocatable }) => {
      if (!allocatable.cpu || !allocatable.memory) return MAX_SCORE;
      const cpuShare = Math.min(1, ((requested.cpu ?? 0) + cpu) / allocatable.cpu);
      const memoryShare = Math.min(1, ((requested.memory ?? 0) + memory) / allocatable.memory);
      return Math.floor((1 - Math.abs((cpuShare - memoryShare) / 2)) * MAX_SCORE);
    });
  };
}

/** Balanced allocation until 1.21: it counts default requests, and the whole difference between the two shares. */
export const balancedByDifference: ScorePlugin = ({ pod, feasible }) => {
  const { cpu = 0, memory = 0 } = nonZeroRequests(pod.spec);
  return feasible.map(({ nonZeroCpu, nonZeroMemory, allocatable }) => {
    const cpuShare = (nonZeroCpu + cpu) / (allocatable.cpu ?? 0);
    const memoryShare = (nonZeroMemory + memory) / (allocatable.memory ?? 0);
    return cpuShare < 1 && memoryShare < 1 ? Math.floor((1 - Math.abs(cpuShare - memoryShare)) * MAX_SCORE) : 0;
  });
};

function preferences({ spec }: Pod): [term: PodAffinityTerm, weight: number][] {
  const signed = (kind: 'podAffinity' | 'podAntiAffinity', sign: number): [PodAffinityTerm, number][] =>
    spec.affinity?.[kind]?.preferredDuringSchedulingIgnoredDuringExecution?.map(({ podAffinityTerm, weight }) => [
      podAffinityTerm,
      sign * weight,
    ]) ?? [];
  return [...signed('podAffinity', 1), ...signed('podAntiAffinity', -1)];
}

/** What an existing pod's required affinity for the incoming one is worth. */
const HARD_AFFINITY_WEIGHT = 1;

/** With `fromZero`, the range that scores are scaled to always includes zero. */
export function interPodAffinity({ fromZero }: { fromZero: boolean }): ScorePlugin {
  return ({ pod, feasible, snapshot }) => {
    if (!pod.spec.affinity && snapshot.groups.withAffinity.size === 0) return undefined;
    const tally: DomainTally = new Map();
    for (const [term, weight] of preferences(pod)) {
      for (const group of termGroups(snapshot, term, pod)) tallyGroup(tally, snapshot, group, term.topologyKey, weight);
    }
    for (const group of snapshot.groups.withAffinity) {
      const required = requiredTerms(group.sample, 'podAffinity').map((term) => [term, HARD_AFFINITY_WEIGHT] as const);
      for (const [term, weight] of [...required, ...preferences(group.sample)]) {
        if (termSelects(term, group.sample, pod, snapshot))
          tallyGroup(tally, snapshot, group, term.topologyKey, weight);
      }
    }
    if (tally.size === 0) return undefined;
    const raw = feasible.map(({ node }) => tallyAt(tally, node));
    const range = fromZero ? [0, ...raw] : raw;
    const least = Math.min(...range);
    const most = Math.max(...range);
    return most > least ? raw.map((score) => Math.floor(MAX_SCORE * ((score - least) / (most - least)))) : undefined;
  };
}

function totalScores(plugins: readonly WeightedScore[], scoring: Scoring): number[] {
  const totals = scoring.feasible.map(() => 0);
  for (const [plugin, weight] of plugins) {
    const scores = plugin(scoring);
    if (scores) for (let at = 0; at < totals.length; at++) totals[at] = (totals[at] ?? 0) + weight * (scores[at] ?? 0);
  }
  return totals;
}

/** The names of the nodes with the highest total, sorted. Upstream picks among them at random. */
export function bestNodes(plugins: readonly WeightedScore[], scoring: Scoring): string[] {
  const { feasible, snapshot } = scoring;
  if (feasible.length === 1) return feasible.map(({ name }) => name);
  const totals = totalScores(plugins, scoring);
  const best = Math.max(...totals);
  const names = feasible.filter((_, at) => totals[at] === best).map(({ name }) => name);
  // Smaller clusters are visited in the order of their names.
  return snapshot.nodes.size < SAMPLING_THRESHOLD ? names : names.sort();
}
