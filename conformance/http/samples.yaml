# With those of ../validation/samples.yaml, a valid object of every kind that a server stores. None acts on the others.
apiVersion: v1
kind: Pod
metadata: {name: full, labels: {app: a}, annotations: {note: a}, finalizers: [example.com/a]}
spec:
  initContainers:
    - {name: init, image: a, command: [a]}
  containers:
    - name: main
      image: 'a:1'
      args: [a]
      ports: [{name: http, containerPort: 80}]
      env:
        - {name: A, value: a}
        - {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: C, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
        - {name: D, valueFrom: {configMapKeyRef: {name: a, key: a}}}
        - {name: E, valueFrom: {secretKeyRef: {name: a, key: a}}}
      envFrom: [{prefix: A_, configMapRef: {name: a}}, {secretRef: {name: a}}]
      resources: {requests: {cpu: 100m, memory: 1Gi}, limits: {memory: 1Gi}}
      volumeMounts: [{name: scratch, mountPath: /a, subPath: a}, {name: config, mountPath: /b, readOnly: true}]
      volumeDevices: [{name: claim, devicePath: /dev/a}]
      livenessProbe: {httpGet: {port: http, httpHeaders: [{name: A, value: a}]}, periodSeconds: 5}
      readinessProbe: {tcpSocket: {port: 80}}
      lifecycle: {postStart: {exec: {command: [a]}}, preStop: {httpGet: {port: 80}}}
      securityContext: {runAsUser: 1, capabilities: {drop: [ALL]}, seccompProfile: {type: Localhost, localhostProfile: a.json}}
  volumes:
    - {name: scratch, emptyDir: {sizeLimit: 1Gi}}
    - {name: config, configMap: {name: a, items: [{key: a, path: a, mode: 256}]}}
    - {name: secret, secret: {secretName: a}}
    - {name: claim, persistentVolumeClaim: {claimName: a}}
    - {name: host, hostPath: {path: /a}}
    - {name: facts, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.labels}}]}}
    - name: all
      projected: {sources: [{secret: {name: a}}, {configMap: {name: a}}, {serviceAccountToken: {path: token}}]}
    - {name: inline, csi: {driver: disk.example.com}}
    - {name: files, nfs: {server: files.invalid, path: /a}}
  securityContext: {fsGroup: 1, sysctls: [{name: kernel.shm_rmid_forced, value: '1'}]}
  dnsConfig: {nameservers: [192.0.2.1], searches: [a.example.com], options: [{name: ndots, value: '2'}]}
  hostAliases: [{ip: 192.0.2.1, hostnames: [a]}]
  serviceAccountName: web
  imagePullSecrets: [{name: a}]
  readinessGates: [{conditionType: example.com/a}]
---
apiVersion: v1
kind: Pod
metadata: {name: placed, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: a, uid: a, controller: true}]}
spec:
  containers: [{name: main, image: a}]
  nodeSelector: {disk: ssd}
  tolerations: [{key: a, operator: Equal, value: a, effect: NoExecute, tolerationSeconds: 5}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [a]}]}]}
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchFields: [{key: metadata.name, operator: In, values: [a]}]}}]
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: a}}}]
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: zone, namespaces: [a]}}]
---
# It has what older releases lack, and some of them refuse it.
apiVersion: v1
kind: Pod
metadata: {name: recent, labels: {app: a}}
spec:
  os: {name: linux}
  initContainers: [{name: sidecar, image: 'a:1', restartPolicy: Always, startupProbe: {grpc: {port: 90}}}]
  containers:
    - name: main
      image: 'a:1'
      resources: {requests: {cpu: 100m}}
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      lifecycle: {preStop: {sleep: {seconds: 5}}}
  resources: {limits: {cpu: 1}}
  volumes: [{name: own, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]
  schedulingGates: [{name: example.com/a}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {}, matchLabelKeys: [app]}]
---
apiVersion: v1
kind: PodTemplate
metadata: {name: a}
template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, image: a}], securityContext: {appArmorProfile: {type: RuntimeDefault}}}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: a}
spec: {replicas: 2, selector: {app: a}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, image: a}]}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec:
  selector: {matchLabels: {app: a}}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 25%}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, image: a}]}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: a}
spec:
  selector: {matchExpressions: [{key: app, operator: In, values: [a]}]}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, image: a}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: a}
spec:
  serviceName: a
  selector: {matchLabels: {app: a}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, image: a}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: a}
spec:
  selector: {matchLabels: {app: a}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 2}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: main, image: a}]}}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: a}
revision: 1
data: {a: b}
---
apiVersion: batch/v1
kind: Job
metadata: {name: a}
spec: {completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: main, image: a}]}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed}
spec:
  completions: 4
  parallelism: 4
  completionMode: Indexed
  suspend: true
  backoffLimitPerIndex: 1
  successPolicy: {rules: [{succeededIndexes: '0,2-3', succeededCount: 1}]}
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}, {action: FailJob, onExitCodes: {operator: In, values: [3]}}]}
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: a}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: a}
spec:
  schedule: '0 * * * *'
  jobTemplate: {spec: {template: {spec: {restartPolicy: OnFailure, containers: [{name: main, image: a}]}}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: a}
spec: {minAvailable: 1, selector: {matchLabels: {app: b}}}
---
apiVersion: v1
kind: Service
metadata: {name: plain}
spec: {selector: {app: a}, ports: [{name: http, port: 80, targetPort: 8080}]}
---
apiVersion: v1
kind: Service
metadata: {name: balanced}
spec: {type: LoadBalancer, selector: {app: a}, ports: [{port: 80}], externalTrafficPolicy: Local}
---
apiVersion: v1
kind: Node
metadata: {name: a}
spec: {podCIDR: 10.0.0.0/24, taints: [{key: a, value: a, effect: NoSchedule}]}
status:
  capacity: {cpu: 1}
  addresses: [{type: InternalIP, address: 192.0.2.1}]
  conditions: [{type: Ready, status: 'True', lastHeartbeatTime: '2020-01-01T00:00:00Z'}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data: {a: b}
binaryData: {b: YQ==}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: fixed}
immutable: true
data: {a: b}
---
apiVersion: v1
kind: Event
metadata: {name: a}
involvedObject: {kind: Pod, namespace: default, name: a}
reason: Started
message: a
source: {component: a}
count: 1
firstTimestamp: '2020-01-01T00:00:00Z'
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: b}
eventTime: '2020-01-01T00:00:00.000001Z'
regarding: {kind: Pod, namespace: default, name: a}
series: {count: 2, lastObservedTime: '2020-01-01T00:00:00.000001Z'}
reportingController: example.com/a
reportingInstance: a
action: Start
reason: Started
type: Normal
note: a
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: a}
spec: {holderIdentity: a, leaseDurationSeconds: 15, renewTime: '2020-01-01T00:00:00.000001Z'}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 10
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandboxed}
handler: a
overhead: {podFixed: {cpu: 100m}}
scheduling: {nodeSelector: {a: b}, tolerations: [{key: a, operator: Exists}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: a}
spec:
  ingressClassName: a
  defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: a}}
  tls: [{hosts: ['*.example.com'], secretName: a}]
  rules: [{host: a.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}]}}]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: a}
spec: {controller: example.com/a, parameters: {apiGroup: example.com, kind: Config, name: a}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: a}
spec:
  podSelector: {matchLabels: {app: a}}
  ingress: [{from: [{namespaceSelector: {}}], ports: [{port: http}]}]
  egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.0/28]}}], ports: [{port: 53, protocol: UDP}]}]
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: a}
spec: {cidrs: [10.97.0.0/24]}
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 192.0.2.9}
spec: {parentRef: {group: example.com, resource: gateways, namespace: default, name: a}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: a}
rules: [{apiGroups: [''], resources: [pods], resourceNames: [a], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: a}
rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: a}
roleRef: {kind: Role, name: a}
subjects: [{kind: ServiceAccount, name: a}, {kind: User, name: a}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: a}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: a}
subjects: [{kind: ServiceAccount, name: a, namespace: a}, {kind: Group, name: a}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.example.com}
spec: {attachRequired: true, volumeLifecycleModes: [Persistent]}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: a}
spec: {drivers: [{name: disk.example.com, nodeID: a, topologyKeys: [example.com/zone], allocatable: {count: 1}}]}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: a}
spec: {attacher: disk.example.com, nodeName: a, source: {persistentVolumeName: a}}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: a}
storageClassName: a
capacity: 1Gi
nodeTopology: {matchLabels: {a: b}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: a}
driverName: disk.example.com
parameters: {a: b}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: a}
webhooks:
  - name: a.example.com
    clientConfig: {service: {namespace: a, name: a}}
    rules: [{operations: [CREATE], apiGroups: [none.example.com], apiVersions: [v1], resources: [nothings]}]
    sideEffects: None
    admissionReviewVersions: [v1]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: a}
webhooks:
  - name: a.example.com
    clientConfig: {url: 'https://127.0.0.1/a'}
    rules: [{operations: ['*'], apiGroups: [none.example.com], apiVersions: ['*'], resources: [nothings]}]
    sideEffects: None
    admissionReviewVersions: [v1]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: a}
spec:
  matchConstraints: {resourceRules: [{operations: [CREATE], apiGroups: [none.example.com], apiVersions: [v1], resources: [nothings]}]}
  validations: [{expression: 'true', message: a}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: a}
spec: {policyName: a, validationActions: [Deny]}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.none.example.com}
spec: {group: none.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: a}
spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {queues: 16}}}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: a}
spec:
  priorityLevelConfiguration: {name: a}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects: [{kind: User, user: {name: a}}]
      resourceRules: [{verbs: [get], apiGroups: [''], resources: [pods], namespaces: [a]}]
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: a}
spec: {selectors: [{cel: {expression: 'true'}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: a}
spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: a}
spec: {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: a}
spec: {driver: gpu.example.com, nodeName: a, pool: {name: a, generation: 1, resourceSliceCount: 1}, devices: [{name: a}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
      schema: &schema
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {size: {type: integer, default: 1}, tags: {type: array, items: {type: string}}}}
            status: {type: object, properties: {phase: {type: string}}}
    - {name: v1beta1, served: true, storage: false, schema: *schema}
    - {name: v1alpha1, served: false, storage: false, schema: *schema}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: a}
spec: {tags: [a]}
---
apiVersion: example.com/v1beta1
kind: Widget
metadata: {name: b}
spec: {size: 2}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: a}
spec:
  signerName: example.com/a
  usages: [client auth]
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlIR01HNENBUUF3RERFS01BZ0dBMVVFQXd3QllUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VIQTBJQQpCRisrWTlRUENUZVJ5WHE5OVRab25RNVgzeCtVZVhCT2hEajQrSGpzcTdUSll2REtUVVN5UkxKNGhsK1crdWhICnBMdWFUS2lDeTkyc1M1NC9BZU8vYmI2Z0FEQUtCZ2dxaGtqT1BRUURBZ05JQURCRkFpRUF3SUwyN3BTVE9SMWgKVm9qVUZxZE5XWEJhNXI2ZkVWaXkvM2F0cDllV0tHb0NJQVhVa0VaVnFwVUdWS21ORnljRFI2dFJiMVN2V1FxeApRanNmSE1ZN2JNSFYKLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
