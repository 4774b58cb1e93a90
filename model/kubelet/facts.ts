// What kubelets and their machines record.
import type { Pressure } from '../objects/node.ts';
import type { Pod } from '../objects/pod.ts';

export type StopCause =
  /** By `kubeweave/run`. For a sidecar, because the app containers have. */
  | 'exited'
  | 'crashed'
  | 'out-of-memory'
  | 'livenessProbe'
  | 'startupProbe'
  /** Its image was changed. */
  | 'changed'
  | 'deleted'
  /** The pod left the API, or another component made it terminal, while it ran. */
  | 'removed'
  | 'evicted'
  | 'preempted'
  | 'rejected'
  | 'deadline'
  | 'shutdown'
  | 'power-off';

type OfContainer = Readonly<{ node: string; pod: Pod; container: string }>;

declare module '../client/facts.ts' {
  interface FactTypes {
    'pod-admitted': { node: string; pod: Pod };
    /** `reason` and `message` are those of the pod's status. */
    'pod-rejected': { node: string; pod: Pod; reason: string; message: string };
    /** The first of its containers started, while none ran. */
    'pod-started': { node: string; pod: Pod; restarts: number };
    /** The last of its containers exited. The code is that of the first app or init container that failed. */
    'pod-stopped': { node: string; pod: Pod; cause: StopCause; exitCode: number };
    /** All of its app containers can now answer requests, or one of them no longer can. */
    'pod-serving': { node: string; pod: Pod; on: boolean; cause?: StopCause };
    /** A container cannot be started. `reason` and `message` are those of its status. */
    'container-waiting': OfContainer & { reason: string; message: string };
    /** The kubelet begins to stop a container. All but the code are durations; `hook` is that of its preStop, if known. */
    'container-stopping': OfContainer & {
      cause: StopCause;
      grace: number;
      hook: number | undefined;
      takes: number;
      exitCode: number;
    };
    'container-exited': OfContainer & { cause: StopCause; exitCode: number };
    'pod-evicted': { node: string; pod: Pod; pressure: Pressure };
    /** It is evicted for going over a limit on its own storage. */
    'pod-over-limit': { node: string; pod: Pod; message: string };
    /** The kubelet makes room for the critical pod `by`. */
    'pod-displaced': { node: string; pod: Pod; by: Pod };
    /** The kubelet raised or cleared a condition in its memory. The Node's status follows. */
    'pressure-noticed': { node: string; pressure: Pressure; on: boolean };
    'machine-pressure': { node: string; pressure: Pressure; on: boolean };
    'machine-power': { node: string; on: boolean };
    'machine-partition': { node: string; on: boolean };
    'machine-shutdown': { node: string };
  }
}
