// Every controller of 1.34's kube-controller-manager and cloud-controller-manager, whether or not the model has it.
// Upstream: cmd/kube-controller-manager/names and cloud-provider/names.

export interface UpstreamController {
  readonly name: string;
  /** Older names that `--controllers` still takes. */
  readonly aliases: readonly string[];
  readonly summary: string;
}

const ROWS: readonly (readonly [name: string, summary: string, ...aliases: string[]])[] = [
  ['bootstrap-signer', 'Signs the cluster-info ConfigMap with bootstrap tokens.', 'bootstrapsigner'],
  ['certificatesigningrequest-approving', "Approves kubelets' certificate requests.", 'csrapproving'],
  ['certificatesigningrequest-cleaner', 'Deletes old certificate requests.', 'csrcleaner'],
  ['certificatesigningrequest-signing', 'Signs approved certificate requests.', 'csrsigning'],
  ['cloud-node', 'Fills in a new Node from what the cloud knows of its machine.'],
  ['cloud-node-lifecycle', 'Deletes or taints the Nodes of machines that the cloud has removed or shut down.'],
  ['clusterrole-aggregation', 'Joins the rules of ClusterRoles by label.'],
  ['cronjob', 'Makes Jobs on a schedule.'],
  ['daemonset', 'Runs a pod on each node.'],
  ['deployment', 'Rolls out ReplicaSets.'],
  ['device-taint-eviction', 'Evicts the pods that use a tainted device.'],
  ['disruption', 'Keeps the status of PodDisruptionBudgets.'],
  ['endpoints', "Lists a Service's pods in its Endpoints.", 'endpoint'],
  ['endpointslice', "Lists a Service's pods in EndpointSlices."],
  ['endpointslice-mirroring', 'Copies hand-written Endpoints to EndpointSlices.', 'endpointslicemirroring'],
  ['ephemeral-volume', "Makes the claims of a pod's generic ephemeral volumes."],
  ['garbage-collector', 'Deletes objects whose owners are gone.', 'garbagecollector'],
  ['horizontal-pod-autoscaler', 'Scales workloads by their metrics.', 'horizontalpodautoscaling'],
  ['job', 'Runs pods to completion.'],
  ['kube-apiserver-serving-clustertrustbundle-publisher', "Publishes the API server's CA as a ClusterTrustBundle."],
  ['legacy-serviceaccount-token-cleaner', 'Deletes unused token Secrets.', 'legacy-service-account-token-cleaner'],
  ['namespace', 'Empties a deleted namespace.'],
  ['node-ipam', 'Gives each node its range of pod addresses.', 'nodeipam'],
  ['node-lifecycle', 'Notices silent nodes, and taints nodes by their conditions.', 'nodelifecycle'],
  ['node-route', "Keeps a route in the cloud to each node's pods.", 'route'],
  ['persistentvolume-attach-detach', 'Attaches volumes to the nodes of their pods.', 'attachdetach'],
  ['persistentvolume-binder', 'Binds claims to volumes.'],
  ['persistentvolume-expander', 'Grows the volumes of claims that ask for more.'],
  ['persistentvolume-protection', 'Holds a deleted volume while it is bound.', 'pv-protection'],
  ['persistentvolumeclaim-protection', 'Holds a deleted claim while a pod uses it.', 'pvc-protection'],
  ['pod-garbage-collector', 'Deletes finished and orphaned pods.', 'podgc'],
  ['podcertificaterequest-cleaner', 'Deletes old PodCertificateRequests.'],
  ['replicaset', 'Keeps a number of pods.'],
  ['replicationcontroller', 'Keeps a number of pods.'],
  ['resourceclaim', "Makes and releases pods' ResourceClaims.", 'resource-claim-controller'],
  ['resourcequota', 'Counts what each quota has used.'],
  ['root-ca-certificate-publisher', "Puts the cluster's CA in each namespace.", 'root-ca-cert-publisher'],
  ['selinux-warning', 'Warns of pods whose SELinux labels conflict on a volume.'],
  ['service-cidr', 'Holds a deleted ServiceCIDR while its addresses are in use.'],
  ['service-lb', "Keeps the cloud's load balancers for Services.", 'service'],
  ['serviceaccount', 'Makes the default ServiceAccount of each namespace.'],
  ['serviceaccount-token', 'Fills in token Secrets.'],
  ['statefulset', 'Runs pods with stable identities.'],
  ['storage-version-migrator', 'Rewrites stored objects in their current version.', 'svm'],
  ['storageversion-garbage-collector', 'Drops the StorageVersions of API servers that are gone.', 'storage-version-gc'],
  ['taint-eviction', 'Deletes the pods that do not tolerate a NoExecute taint.'],
  ['token-cleaner', 'Deletes expired bootstrap tokens.', 'tokencleaner'],
  ['ttl', 'Tells kubelets how long to cache Secrets and ConfigMaps.'],
  ['ttl-after-finished', 'Deletes finished Jobs.'],
  ['validatingadmissionpolicy-status', 'Type-checks ValidatingAdmissionPolicies.'],
  ['volumeattributesclass-protection', 'Holds a deleted VolumeAttributesClass while it is in use.'],
];

export const upstreamControllers: readonly UpstreamController[] = ROWS.map(([name, summary, ...aliases]) => ({
  name: `${name}-controller`,
  aliases: [name, ...aliases],
  summary,
}));
