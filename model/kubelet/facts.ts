// What kubelets and their machines record.
import type { Pressure } from '../objects/node.ts';
import type { Pod } from '../objects/pod.ts';

export type StopCause =
  /** By `kubeweave/run`. */
  | 'exited'
  | 'crashed'
  | 'deleted'
  /** The pod left the API, or another component made it terminal, while it ran. */
  | 'removed'
  | 'evicted'
  | 'preempted'
  | 'rejected'
  | 'deadline'
  | 'power-off';

declare module '../client/facts.ts' {
  interface FactTypes {
    'pod-admitted': { node: string; pod: Pod };
    /** `reason` and `message` are those of the pod's status. */
    'pod-rejected': { node: string; pod: Pod; reason: string; message: string };
    'pod-started': { node: string; pod: Pod; restarts: number };
    'pod-stopped': { node: string; pod: Pod; cause: StopCause; exitCode: number };
    'pod-evicted': { node: string; pod: Pod; pressure: Pressure };
    /** The kubelet made room for the critical pod `by`. */
    'pod-displaced': { node: string; pod: Pod; by: Pod };
    /** The kubelet raised or cleared a condition in its memory. The Node's status follows. */
    'pressure-noticed': { node: string; pressure: Pressure; on: boolean };
    'machine-pressure': { node: string; pressure: Pressure; on: boolean };
    'machine-power': { node: string; on: boolean };
    'machine-partition': { node: string; on: boolean };
  }
}
