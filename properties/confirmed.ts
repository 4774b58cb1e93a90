// Written by `npm run update`, and held by conformance/conform/conform.test.ts.
export const confirmedBy: Readonly<Record<string, string>> = {
  'deployment-controller': 'deployment-pause-and-undo',
  'replicaset-controller': 'deployment-pause-and-undo',
  'replicationcontroller-controller': 'replication-controller',
  'daemonset-controller': 'daemonset',
  'statefulset-controller': 'statefulset',
  'job-controller': 'slow/job-timers',
  'cronjob-controller': 'slow/cronjob',
  'horizontal-pod-autoscaler-controller': 'autoscaler',
  'ttl-after-finished-controller': 'slow/job-timers',
  'garbage-collector-controller': 'garbage-collection',
  'disruption-controller': 'drain-under-budget',
  'node-lifecycle-controller': 'slow/node-loss',
  'taint-eviction-controller': 'daemonset',
  'pod-garbage-collector-controller': 'slow/node-loss',
};
