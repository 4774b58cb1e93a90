// All that the scheduler remembers, and a restart wipes.
import type { Context } from '../client/context.ts';
import type { Pod } from '../objects/pod.ts';
import type { SchedulerPolicies } from './policies.ts';
import { createSnapshot, type Snapshot } from './snapshot.ts';
import type { Storage } from './storage.ts';
import type { VolumeWait } from './volume-binding.ts';

export interface CachedPod {
  pod: Pod;
  readonly node: string;
  /** `binding` and `bound` are assumptions, before and after the bind's reply. */
  stage: 'binding' | 'bound' | 'confirmed';
}

export interface QueuedPod {
  readonly key: string;
  pod: Pod;
  queue: 'active' | 'backoff' | 'unschedulable';
  /** When it arrived or last failed. */
  since: number;
  attempts: number;
  /** Errors in a row, as opposed to cycles that found no node. */
  errors: number;
  /** The filters that rejected it last time. */
  rejectedBy: readonly string[];
  flushAt: number | undefined;
}

export interface Nomination {
  readonly pod: Pod;
  readonly node: string;
}

export interface SchedulerMemory {
  readonly snapshot: Snapshot;
  /** By UID. */
  readonly cached: Map<string, CachedPod>;
  /** When assumptions expire, by UID. */
  readonly deadlines: Map<string, number>;
  /** The pods of all three queues, by key. */
  readonly queued: Map<string, QueuedPod>;
  /** By priority, then arrival. */
  readonly active: QueuedPod[];
  readonly backoff: QueuedPod[];
  readonly unschedulable: Set<QueuedPod>;
  /** The pod whose cycle comes next. Only it is on the work queue, since cycles run one at a time. */
  head: string | undefined;
  /** The keys whose sync still waits for a request. */
  readonly busy: Set<string>;
  /** By UID. */
  readonly nominations: Map<string, Nomination>;
  /** The assumed pods whose claims are being bound, by UID. */
  readonly volumeWaits: Map<string, VolumeWait>;
  /** Where the next cycle begins, in a cluster that is only sampled. */
  nextNode: number;
  startedAt: number;
}

/** What the scheduler's parts work with during one step. */
export interface Scheduler {
  readonly context: Context<SchedulerMemory>;
  readonly memory: SchedulerMemory;
  readonly policies: SchedulerPolicies;
  /** How long a pod may stay unschedulable without another try. */
  readonly flushAfter: number;
}

export function createMemory(storage?: Storage): SchedulerMemory {
  return {
    snapshot: createSnapshot(storage),
    cached: new Map(),
    deadlines: new Map(),
    queued: new Map(),
    active: [],
    backoff: [],
    unschedulable: new Set(),
    head: undefined,
    busy: new Set(),
    nominations: new Map(),
    volumeWaits: new Map(),
    nextNode: 0,
    startedAt: 0,
  };
}
