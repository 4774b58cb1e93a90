// Failures of Kubernetes as it is. Each has a small scenario in scenarios/stock/, which names its faults and its property.
import { unpromisedFailures } from './unpromised.ts';

export interface StockFailure {
  readonly id: string;
  /** `open`: a bug that upstream has not fixed. `unpromised`: Kubernetes is not meant to prevent it. */
  readonly status: 'open' | 'unpromised';
  /** One sentence of what goes wrong. */
  readonly summary: string;
  /** The property that it breaks. */
  readonly breaks: string;
  /** If it refutes a plausible invariant: what holds instead. It then has a row in docs/known-failures.md. */
  readonly holds?: string;
  /** A link to the public report. */
  readonly report?: string;
  /** The release after the modelled one that mends it. */
  readonly fixedIn?: string;
  /** With the default seed and budget the search does not find it. A longer one does. */
  readonly missed?: boolean;
}

export const stockFailures: readonly StockFailure[] = [
  ...unpromisedFailures,
  {
    id: 'deleted-pod-stays-assumed',
    status: 'open',
    summary: 'A pod that is deleted or preempted during its bind keeps its room until the bind fails.',
    breaks: 'deleted-pods-released',
    report: 'https://github.com/kubernetes/kubernetes/pull/134157',
    fixedIn: '1.35',
  },
  {
    id: 'expired-expectations-add-pods',
    status: 'open',
    summary: 'A ReplicaSet whose pod watch lags for five minutes makes its pods a second time.',
    breaks: 'no-excess-replicas',
    holds: 'The surplus is deleted, and at rest the count is right (`replicas-converge`).',
    report: 'https://github.com/kubernetes/kubernetes/issues/129795',
    fixedIn: '1.36',
  },
  {
    id: 'statefulset-cannot-roll-back',
    status: 'open',
    summary: 'After a bad template is reverted, a StatefulSet still waits for the pod that never became ready.',
    breaks: 'rollout-completes',
    report: 'https://github.com/kubernetes/kubernetes/issues/67250',
  },
  {
    id: 'statefulset-remakes-old-pod',
    status: 'open',
    summary:
      'A Parallel StatefulSet with `type: RollingUpdate` and no `rollingUpdate` block creates and deletes a pod for as long as no bind gets in between.',
    breaks: 'no-churn',
  },
  {
    id: 'statefulset-pod-loses-claim',
    status: 'open',
    summary:
      'Under `whenScaled: Delete`, a StatefulSet that is scaled down and at once up again can have a pod that waits for ever on a claim that is being deleted.',
    breaks: 'replicas-converge',
    missed: true,
  },
  {
    id: 'recount-undoes-quota-charge',
    status: 'open',
    summary:
      "The quota controller overwrites admission's charge with a count from its cache, and one pod too many is admitted.",
    breaks: 'quota-respected',
    holds: 'Admission refuses what does not fit the usage that the quota records.',
    report: 'https://github.com/kubernetes/kubernetes/issues/123434',
  },
  {
    id: 'taint-eviction-deletes-by-name',
    status: 'open',
    summary: "Taint eviction deletes a StatefulSet's new pod in place of the old one of the same name.",
    breaks: 'deletes-hit-intended-uid',
    holds: 'A delete with a UID precondition hits that object or none.',
    report: 'https://github.com/kubernetes/kubernetes/issues/29522',
  },
  {
    id: 'podgc-trusts-stale-node',
    status: 'open',
    summary: 'PodGC force-deletes a running pod, as its cache still shows a recovered node as out of service.',
    breaks: 'statefulset-at-most-one',
    report: 'https://github.com/kubernetes/kubernetes/pull/141887',
  },
];
