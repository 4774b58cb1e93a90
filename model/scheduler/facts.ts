// What the scheduler records. A pod in a fact is the scheduler's own copy: an assumed one has no `nodeName` yet.
import type { Pod } from '../objects/pod.ts';
import type { Amounts } from '../objects/quantity.ts';

/** A change to the cache, with the node's account after it. */
export interface Charge {
  pod: Pod;
  node: string;
  requested: Amounts;
  podCount: number;
  /** All zero while the scheduler does not know the node. */
  allocatable: Amounts;
}

/** How a pod left the watch. `deleted` is a DELETED event, which a pod that turns terminal causes too. */
export type Departure = 'deleted' | 'tombstone' | 'replaced';
export type ReleaseCause = Departure | 'terminating' | 'node-deleted';
export type ForgetCause = Departure | 'bind-failed';
export type QueueCause = 'added' | 'pod-event' | 'node-event' | 'storage-event' | 'updated' | 'flush' | 'error';

declare module '../client/facts.ts' {
  interface FactTypes {
    assumed: Charge;
    /** The watch showed the pod bound. `assumedOn` is absent if the scheduler had not assumed it. */
    confirmed: Charge & { assumedOn: string | undefined };
    released: Charge & { why: ReleaseCause };
    forgotten: Charge & { why: ForgetCause };
    expired: Charge & { after: number };
    /** `message` is that of the PodScheduled condition, and `filters` are the plugins that rejected a node. */
    unschedulable: { pod: Pod; message: string; filters: readonly string[] };
    queued: { pod: Pod; queue: 'active' | 'backoff'; why: QueueCause };
    /** The watch no longer shows the pod as waiting for a node. */
    unqueued: { pod: Pod; why: Departure | 'bound' };
    /** The scheduler chose to delete `victims`, and keeps their room for the pod. */
    nominated: { pod: Pod; node: string; victims: readonly Pod[] };
  }
}
