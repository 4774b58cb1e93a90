// The fields of the modelled kinds in Kubernetes 1.34, and their types.
// `name` alone is a string. `name:T[]` is a list and `name:T{}` a map. `...` lets other fields through unchecked.

const OBJECT = 'apiVersion kind metadata:Metadata';
const COUNTED = 'minReadySeconds:int template:PodTemplate';
const SECURITY = `runAsUser:long runAsGroup:long runAsNonRoot:bool seLinuxOptions:Open seccompProfile:Open
  appArmorProfile:Open windowsOptions:Open`;
const HANDLER = 'exec:Exec httpGet:HttpGet tcpSocket:TcpSocket';
const SOURCES = `awsElasticBlockStore azureDisk azureFile cephfs cinder csi downwardAPI ephemeral fc flexVolume flocker
  gcePersistentDisk gitRepo glusterfs image iscsi nfs photonPersistentDisk portworxVolume projected quobyte rbd scaleIO
  storageos vsphereVolume`.replace(/\w+/g, '$&:Open');
const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';

const KINDS = {
  Pod: `${OBJECT} spec:PodSpec status:PodStatus`,
  Node: `${OBJECT} spec:NodeSpec status:NodeStatus`,
  Deployment: `${OBJECT} spec:DeploymentSpec status:WorkloadStatus`,
  ReplicaSet: `${OBJECT} spec:ReplicaSetSpec status:WorkloadStatus`,
  ReplicationController: `${OBJECT} spec:ReplicationControllerSpec status:WorkloadStatus`,
  DaemonSet: `${OBJECT} spec:DaemonSetSpec status:WorkloadStatus`,
  StatefulSet: `${OBJECT} spec:StatefulSetSpec status:WorkloadStatus`,
  ControllerRevision: `${OBJECT} revision:long data:Open`,
  HorizontalPodAutoscaler: `${OBJECT} spec:AutoscalerSpec status:AutoscalerStatus`,
  Job: `${OBJECT} spec:JobSpec status:JobStatus`,
  CronJob: `${OBJECT} spec:CronJobSpec status:CronJobStatus`,
  PodDisruptionBudget: `${OBJECT} spec:BudgetSpec status:BudgetStatus`,
  PriorityClass: `${OBJECT} value:int globalDefault:bool preemptionPolicy description`,
  Namespace: `${OBJECT} spec:NamespaceSpec status:NamespaceStatus`,
  ResourceQuota: `${OBJECT} spec:QuotaSpec status:QuotaStatus`,
  LimitRange: `${OBJECT} spec:LimitRangeSpec`,
  ServiceAccount: `${OBJECT} secrets:Reference[] imagePullSecrets:Named[] automountServiceAccountToken:bool`,
  PersistentVolumeClaim: `${OBJECT} spec:ClaimSpec status:StorageStatus`,
  Service: `${OBJECT} spec:ServiceSpec status:ServiceStatus`,
  Endpoints: `${OBJECT} subsets:Subset[]`,
  EndpointSlice: `${OBJECT} addressType endpoints:Endpoint[] ports:EndpointPort[]`,
  PersistentVolume: `${OBJECT} spec:VolumeSpec status:StorageStatus`,
  StorageClass: `${OBJECT} provisioner parameters:string{} reclaimPolicy mountOptions:string[] allowVolumeExpansion:bool
    volumeBindingMode allowedTopologies:TopologyTerm[]`,
  VolumeAttachment: `${OBJECT} spec:AttachmentSpec status:AttachmentStatus`,
  CSIDriver: `${OBJECT} spec:DriverSpec`,
  CSINode: `${OBJECT} spec:NodeDrivers`,
  MutatingWebhookConfiguration: `${OBJECT} webhooks:Webhook[]`,
  ValidatingWebhookConfiguration: `${OBJECT} webhooks:Webhook[]`,
  ConfigMap: `${OBJECT} data:string{} binaryData:string{} immutable:bool`,
  Secret: `${OBJECT} type immutable:bool data:string{} stringData:string{}`,
};

const PARTS = {
  Open: '...',
  Object: `${OBJECT} ...`,
  Metadata: `name generateName namespace uid resourceVersion selfLink generation:long creationTimestamp:time
    deletionTimestamp:time deletionGracePeriodSeconds:long labels:string{} annotations:string{} finalizers:string[]
    ownerReferences:Owner[] managedFields:Open[]`,
  Owner: 'apiVersion kind name uid controller:bool blockOwnerDeletion:bool',
  Named: 'name',
  Selector: 'matchLabels:string{} matchExpressions:Requirement[]',
  Requirement: 'key operator values:string[]',

  PodTemplate: 'metadata:Metadata spec:PodSpec',
  PodSpec: `containers:Container[] initContainers:Container[] ephemeralContainers:Open[] volumes:Volume[]
    resources:Resources overhead:quantity{} resourceClaims:Open[] nodeName nodeSelector:string{} affinity:Affinity
    tolerations:Toleration[] topologySpreadConstraints:Spread[] schedulerName schedulingGates:Named[]
    readinessGates:ReadinessGate[] priority:int priorityClassName preemptionPolicy runtimeClassName os:Named
    restartPolicy terminationGracePeriodSeconds:long activeDeadlineSeconds:long serviceAccountName serviceAccount
    automountServiceAccountToken:bool imagePullSecrets:Named[] securityContext:PodSecurity hostNetwork:bool
    hostPID:bool hostIPC:bool hostUsers:bool shareProcessNamespace:bool hostname hostnameOverride subdomain
    setHostnameAsFQDN:bool hostAliases:Open[] dnsPolicy dnsConfig:Open enableServiceLinks:bool`,
  ReadinessGate: 'conditionType',
  PodSecurity: `${SECURITY} fsGroup:long fsGroupChangePolicy supplementalGroups:long[] supplementalGroupsPolicy
    seLinuxChangePolicy sysctls:Open[]`,

  Container: `name image imagePullPolicy command:string[] args:string[] workingDir env:Variable[] envFrom:EnvFrom[]
    ports:Port[] resources:Resources resizePolicy:Open[] restartPolicy restartPolicyRules:Open[] volumeMounts:Mount[]
    volumeDevices:Open[] livenessProbe:Probe readinessProbe:Probe startupProbe:Probe lifecycle:Lifecycle
    securityContext:ContainerSecurity terminationMessagePath terminationMessagePolicy stdin:bool stdinOnce:bool tty:bool`,
  Variable: 'name value valueFrom:ValueFrom',
  ValueFrom: 'fieldRef:Open resourceFieldRef:Open configMapKeyRef:KeyRef secretKeyRef:KeyRef fileKeyRef:Open',
  KeyRef: 'name key optional:bool',
  EnvFrom: 'prefix configMapRef:Open secretRef:Open',
  Port: 'name containerPort:int hostPort:int hostIP protocol',
  Resources: 'requests:quantity{} limits:quantity{} claims:Open[]',
  Mount: 'name mountPath subPath subPathExpr readOnly:bool recursiveReadOnly mountPropagation',
  Probe: `${HANDLER} grpc:Grpc initialDelaySeconds:int periodSeconds:int timeoutSeconds:int successThreshold:int
    failureThreshold:int terminationGracePeriodSeconds:long`,
  Lifecycle: 'postStart:Hook preStop:Hook stopSignal',
  Hook: `${HANDLER} sleep:Sleep`,
  Exec: 'command:string[]',
  HttpGet: 'path port:intOrString host scheme httpHeaders:Open[]',
  TcpSocket: 'port:intOrString host',
  Grpc: 'port:int service',
  Sleep: 'seconds:long',
  ContainerSecurity: `${SECURITY} privileged:bool allowPrivilegeEscalation:bool readOnlyRootFilesystem:bool
    capabilities:Open procMount`,

  Volume: `name emptyDir:EmptyDir hostPath:HostPath persistentVolumeClaim:ClaimSource configMap:ConfigMapSource
    secret:SecretSource ${SOURCES}`,
  EmptyDir: 'medium sizeLimit:quantity',
  HostPath: 'path type',
  ClaimSource: 'claimName readOnly:bool',
  ConfigMapSource: 'name items:Open[] defaultMode:int optional:bool',
  SecretSource: 'secretName items:Open[] defaultMode:int optional:bool',
  VolumeSpec: `accessModes:string[] capacity:quantity{} claimRef:ClaimReference mountOptions:string[] volumeMode
    nodeAffinity:VolumeAffinity persistentVolumeReclaimPolicy storageClassName volumeAttributesClassName
    hostPath:HostPath local:LocalSource ${SOURCES.replace('csi:Open', 'csi:CsiSource').replace('nfs:Open', 'nfs:NfsSource')}`,
  ClaimReference: 'apiVersion kind namespace name uid resourceVersion fieldPath',
  VolumeAffinity: 'required:NodeSelector',
  CsiSource: 'driver volumeHandle fsType readOnly:bool volumeAttributes:string{} ...',
  LocalSource: 'path fsType',
  NfsSource: 'server path readOnly:bool',
  DataSource: 'apiGroup kind name namespace',
  StorageStatus: 'phase accessModes:string[] capacity:quantity{} conditions:Condition[] ...',
  AttachmentStatus: 'attached:bool ...',
  TopologyTerm: 'matchLabelExpressions:TopologyRequirement[]',
  TopologyRequirement: 'key values:string[]',
  AttachmentSpec: 'attacher nodeName source:AttachmentSource',
  AttachmentSource: 'persistentVolumeName inlineVolumeSpec:Open',
  DriverSpec: 'attachRequired:bool storageCapacity:bool ...',
  NodeDrivers: 'drivers:NodeDriver[]',
  NodeDriver: 'name nodeID topologyKeys:string[] allocatable:VolumeCount',
  VolumeCount: 'count:int',
  ClaimSpec: `accessModes:string[] resources:Resources selector:Selector storageClassName volumeMode volumeName
    dataSource:DataSource dataSourceRef:DataSource volumeAttributesClassName`,

  Affinity: 'nodeAffinity:NodeAffinity podAffinity:PodAffinity podAntiAffinity:PodAffinity',
  NodeAffinity: `${REQUIRED}:NodeSelector ${PREFERRED}:NodePreference[]`,
  NodeSelector: 'nodeSelectorTerms:NodeTerm[]',
  NodePreference: 'weight:int preference:NodeTerm',
  NodeTerm: 'matchExpressions:Requirement[] matchFields:Requirement[]',
  PodAffinity: `${REQUIRED}:PodTerm[] ${PREFERRED}:PodPreference[]`,
  PodPreference: 'weight:int podAffinityTerm:PodTerm',
  PodTerm: `topologyKey labelSelector:Selector namespaces:string[] namespaceSelector:Selector matchLabelKeys:string[]
    mismatchLabelKeys:string[]`,
  Toleration: 'key operator value effect tolerationSeconds:long',
  Spread: `maxSkew:int topologyKey whenUnsatisfiable labelSelector:Selector minDomains:int nodeAffinityPolicy
    nodeTaintsPolicy matchLabelKeys:string[]`,

  ServiceSpec: `type selector:string{} ports:ServicePort[] clusterIP clusterIPs:string[] externalIPs:string[] externalName
    publishNotReadyAddresses:bool sessionAffinity sessionAffinityConfig:Stickiness ipFamilies:string[] ipFamilyPolicy
    externalTrafficPolicy internalTrafficPolicy trafficDistribution healthCheckNodePort:int loadBalancerClass
    loadBalancerIP loadBalancerSourceRanges:string[] allocateLoadBalancerNodePorts:bool`,
  Stickiness: 'clientIP:ClientStickiness',
  ClientStickiness: 'timeoutSeconds:int',
  ServiceStatus: 'loadBalancer:Balancer conditions:Condition[] ...',
  Balancer: 'ingress:BalancerAddress[]',
  BalancerAddress: 'ip hostname ...',
  ServicePort: 'name port:int targetPort:intOrString nodePort:int protocol appProtocol',
  Webhook: `name clientConfig:WebhookClient rules:WebhookRule[] failurePolicy matchPolicy namespaceSelector:Selector
    objectSelector:Selector matchConditions:MatchCondition[] sideEffects timeoutSeconds:int admissionReviewVersions:string[]
    reinvocationPolicy`,
  MatchCondition: 'name expression',
  WebhookClient: 'url service:WebhookService caBundle',
  WebhookService: 'namespace name path port:int',
  WebhookRule: 'operations:string[] apiGroups:string[] apiVersions:string[] resources:string[] scope',
  Subset: 'addresses:Address[] notReadyAddresses:Address[] ports:EndpointPort[]',
  Address: 'ip hostname nodeName targetRef:Reference',
  EndpointPort: 'name port:int protocol appProtocol',
  Endpoint: `addresses:string[] conditions:EndpointConditions hostname nodeName zone targetRef:Reference hints:Hints ...`,
  EndpointConditions: 'ready:bool serving:bool terminating:bool',
  Hints: 'forZones:Named[] forNodes:Named[]',

  NamespaceSpec: 'finalizers:string[]',
  NamespaceStatus: 'phase conditions:Condition[]',
  QuotaSpec: 'hard:quantity{} scopes:string[] scopeSelector:ScopeSelector',
  ScopeSelector: 'matchExpressions:ScopeRequirement[]',
  ScopeRequirement: 'scopeName operator values:string[]',
  QuotaStatus: 'hard:quantity{} used:quantity{}',
  LimitRangeSpec: 'limits:LimitRangeItem[]',
  LimitRangeItem: `type min:quantity{} max:quantity{} default:quantity{} defaultRequest:quantity{}
    maxLimitRequestRatio:quantity{}`,

  NodeSpec: 'unschedulable:bool taints:Taint[] podCIDR podCIDRs:string[] providerID externalID configSource:Open',
  Taint: 'key value effect timeAdded:time',

  ReplicaSetSpec: `${COUNTED} replicas:int selector:Selector`,
  ReplicationControllerSpec: `${COUNTED} replicas:int selector:string{}`,
  DeploymentSpec: `${COUNTED} replicas:int selector:Selector strategy:Strategy revisionHistoryLimit:int
    progressDeadlineSeconds:int paused:bool`,
  DaemonSetSpec: `${COUNTED} selector:Selector updateStrategy:Strategy revisionHistoryLimit:int`,
  Strategy: 'type rollingUpdate:RollingUpdate',
  RollingUpdate: 'maxSurge:intOrString maxUnavailable:intOrString',
  StatefulSetSpec: `${COUNTED} replicas:int selector:Selector serviceName podManagementPolicy ordinals:Ordinals
    updateStrategy:OrderedStrategy volumeClaimTemplates:PersistentVolumeClaim[] revisionHistoryLimit:int
    persistentVolumeClaimRetentionPolicy:Retention`,
  OrderedStrategy: 'type rollingUpdate:OrderedUpdate',
  OrderedUpdate: 'partition:int maxUnavailable:intOrString',
  Ordinals: 'start:int',
  Retention: 'whenDeleted whenScaled',

  AutoscalerSpec: 'scaleTargetRef:ScaleTarget minReplicas:int maxReplicas:int metrics:Metric[] behavior:Behavior',
  ScaleTarget: 'apiVersion kind name',
  Metric:
    'type resource:MetricSource containerResource:MetricSource pods:CustomMetric object:CustomMetric external:CustomMetric',
  CustomMetric: 'metric:MetricName describedObject:ScaleTarget target:MetricTarget',
  MetricName: 'name selector:Selector',
  MetricSource: 'name container target:MetricTarget',
  MetricTarget: 'type averageUtilization:int averageValue:quantity value:quantity',
  Behavior: 'scaleUp:ScalingRules scaleDown:ScalingRules',
  ScalingRules: 'stabilizationWindowSeconds:int selectPolicy policies:ScalingPolicy[] tolerance:quantity',
  ScalingPolicy: 'type value:int periodSeconds:int',
  AutoscalerStatus:
    'currentReplicas:int desiredReplicas:int lastScaleTime:time currentMetrics:Open[] conditions:Condition[] ...',

  DeschedulerPolicy: `apiVersion kind metadata:Open profiles:Profile[] nodeSelector maxNoOfPodsToEvictPerNode:long
    maxNoOfPodsToEvictPerNamespace:long maxNoOfPodsToEvictTotal:long gracePeriodSeconds:long metricsCollector:Open
    metricsProviders:Open[] evictionFailureEventNotification:bool`,
  Profile: 'name pluginConfig:PluginConfig[] plugins:PluginSet{}',
  PluginConfig: 'name args:Open',
  PluginSet: 'enabled:string[] disabled:string[]',
  EvictorArgs: `apiVersion kind nodeFit:bool nodeSelector labelSelector:Selector namespaceLabelSelector:Selector
    priorityThreshold:Threshold minReplicas:long minPodAge noEvictionPolicy podProtections:Protections
    evictLocalStoragePods:bool evictDaemonSetPods:bool evictSystemCriticalPods:bool evictFailedBarePods:bool
    ignorePvcPods:bool ignorePodsWithoutPDB:bool`,
  Threshold: 'name value:int',
  Protections: 'extraEnabled:string[] defaultDisabled:string[] config:Open',
  DuplicatesArgs: 'apiVersion kind namespaces:NamespaceChoice excludeOwnerKinds:string[]',
  SpreadArgs: `apiVersion kind namespaces:NamespaceChoice labelSelector:Selector constraints:string[]
    topologyBalanceNodeFit:bool`,
  NamespaceChoice: 'include:string[] exclude:string[]',

  JobSpec: `template:PodTemplate selector:Selector manualSelector:bool parallelism:int completions:int completionMode
    backoffLimit:int backoffLimitPerIndex:int maxFailedIndexes:int activeDeadlineSeconds:long suspend:bool managedBy
    ttlSecondsAfterFinished:int podReplacementPolicy podFailurePolicy:FailurePolicy successPolicy:Open`,
  FailurePolicy: 'rules:FailureRule[]',
  FailureRule: 'action onExitCodes:ExitCodes onPodConditions:ConditionPattern[]',
  ExitCodes: 'containerName operator values:int[]',
  ConditionPattern: 'type status',
  CronJobSpec: `schedule timeZone concurrencyPolicy startingDeadlineSeconds:long suspend:bool jobTemplate:JobTemplate
    successfulJobsHistoryLimit:int failedJobsHistoryLimit:int`,
  JobTemplate: 'metadata:Metadata spec:JobSpec',
  BudgetSpec: 'selector:Selector minAvailable:intOrString maxUnavailable:intOrString unhealthyPodEvictionPolicy',

  Condition: `type status reason message lastTransitionTime:time lastUpdateTime:time lastProbeTime:time
    lastHeartbeatTime:time ...`,
  PodStatus: `phase reason message conditions:Condition[] startTime:time qosClass nominatedNodeName podIP
    containerStatuses:ContainerStatus[] initContainerStatuses:ContainerStatus[] ...`,
  ContainerStatus: 'name image ready:bool restartCount:int state:ContainerState lastState:ContainerState ...',
  ContainerState: 'waiting:StateDetail running:StateDetail terminated:StateDetail',
  StateDetail: 'reason exitCode:int startedAt:time finishedAt:time ...',
  NodeStatus: `capacity:quantity{} allocatable:quantity{} conditions:Condition[] phase addresses:Open[] nodeInfo:Open
    daemonEndpoints:Open images:Open[] volumesInUse:string[] volumesAttached:Open[] config:Open features:Open
    runtimeHandlers:Open[]`,
  WorkloadStatus: `observedGeneration:long conditions:Condition[] collisionCount:int replicas:int readyReplicas:int
    availableReplicas:int updatedReplicas:int unavailableReplicas:int fullyLabeledReplicas:int currentReplicas:int
    currentRevision updateRevision desiredNumberScheduled:int currentNumberScheduled:int updatedNumberScheduled:int
    numberMisscheduled:int numberReady:int numberAvailable:int numberUnavailable:int ...`,
  JobStatus: `conditions:Condition[] startTime:time completionTime:time active:int ready:int terminating:int
    succeeded:int failed:int completedIndexes uncountedTerminatedPods:Uncounted ...`,
  Uncounted: 'succeeded:string[] failed:string[]',
  CronJobStatus: 'active:Reference[] lastScheduleTime:time lastSuccessfulTime:time ...',
  Reference: 'apiVersion kind namespace name uid resourceVersion ...',
  BudgetStatus: `observedGeneration:long disruptionsAllowed:int currentHealthy:int desiredHealthy:int expectedPods:int
    disruptedPods:time{} conditions:Condition[] ...`,
};

/** From field to type. */
export type Shape = ReadonlyMap<string, string>;

export const shapes: ReadonlyMap<string, Shape> = new Map(
  Object.entries({ ...KINDS, ...PARTS }).map(([name, text]) => {
    const fields = text.split(/\s+/).map((entry) => entry.split(':'));
    return [name, new Map(fields.map(([field = '', type = 'string']) => [field, type]))];
  }),
);

/** Of any other kind, only the metadata is checked. */
export function typeOfKind(kind: string): string {
  return Object.hasOwn(KINDS, kind) ? kind : 'Object';
}
