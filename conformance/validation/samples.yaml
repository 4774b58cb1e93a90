# One valid object of each kind, with most of its fields. Together they are a cluster in which each has work to do.
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {team: a}}
spec: {finalizers: [kubernetes]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
secrets: [{name: token}]
imagePullSecrets: [{name: registry}]
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata: {name: token, annotations: {kubernetes.io/service-account.name: web}}
type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: Secret
metadata: {name: tls}
type: kubernetes.io/tls
immutable: true
data: {tls.crt: YQ==}
stringData: {tls.key: a}
---
apiVersion: v1
kind: Secret
metadata: {name: registry}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: '{}'}
---
apiVersion: v1
kind: Secret
metadata: {name: bootstrap-token-abcdef, namespace: kube-system}
type: bootstrap.kubernetes.io/token
stringData: {token-id: abcdef, token-secret: a, expiration: '2026-01-01T00:10:00Z', usage-bootstrap-signing: 'true'}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: LoadBalancer
  selector: {app: web}
  ports:
    - {name: http, port: 80, targetPort: http, protocol: TCP, appProtocol: http}
    - {name: dns, port: 53, targetPort: 53, protocol: UDP, nodePort: 30053}
  externalIPs: [192.0.2.1]
  externalTrafficPolicy: Local
  internalTrafficPolicy: Cluster
  healthCheckNodePort: 30054
  allocateLoadBalancerNodePorts: true
  loadBalancerSourceRanges: [192.0.2.0/24]
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 60}}
  trafficDistribution: PreferClose
  publishNotReadyAddresses: true
---
apiVersion: v1
kind: Service
metadata: {name: legacy}
spec: {clusterIP: None, clusterIPs: [None], ipFamilies: [IPv4], ipFamilyPolicy: SingleStack, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: outside}
spec: {type: ExternalName, externalName: db.example.com}
---
apiVersion: v1
kind: Endpoints
metadata: {name: legacy}
subsets:
  - addresses: [{ip: 192.0.2.2, hostname: a, nodeName: node-1, targetRef: {kind: Pod, name: a}}]
    notReadyAddresses: [{ip: 192.0.2.3}]
    ports: [{name: a, port: 80, protocol: TCP, appProtocol: http}, {name: b, port: 81}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: web-a
  labels: {kubernetes.io/service-name: web, endpointslice.kubernetes.io/managed-by: endpointslice-controller.k8s.io}
addressType: IPv4
endpoints:
  - addresses: [192.0.2.4]
    conditions: {ready: true, serving: true, terminating: false}
    hostname: a
    nodeName: node-1
    zone: a
    targetRef: {kind: Pod, name: a}
    hints: {forZones: [{name: a}]}
ports: [{name: http, port: 80, protocol: TCP, appProtocol: http}, {name: dns, port: 53}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: inject}
webhooks:
  - name: inject.example.com
    clientConfig: {service: {namespace: default, name: web, path: /inject, port: 80}, caBundle: YQ==}
    rules: [{operations: [CREATE, UPDATE], apiGroups: [''], apiVersions: [v1], resources: [pods], scope: Namespaced}]
    failurePolicy: Ignore
    matchPolicy: Exact
    namespaceSelector: {matchExpressions: [{key: team, operator: NotIn, values: [a]}]}
    objectSelector: {matchLabels: {app: web}}
    sideEffects: None
    timeoutSeconds: 5
    admissionReviewVersions: [v1]
    reinvocationPolicy: Never
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: policy}
webhooks:
  - name: policy.example.com
    clientConfig: {url: 'https://policy.invalid/check'}
    rules: [{operations: ['*'], apiGroups: [apps], apiVersions: ['*'], resources: [deployments/scale]}]
    matchConditions: [{name: always, expression: 'true'}]
    sideEffects: NoneOnDryRun
    admissionReviewVersions: [v1]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute}
spec:
  hard: {pods: 9, requests.cpu: 9}
  scopes: [NotTerminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [high]}]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: counts}
spec: {hard: {count/deployments.apps: 9, services: 9, requests.storage: 9Gi}}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits}
spec:
  limits:
    - {type: Container, min: {cpu: 10m}, defaultRequest: {cpu: 100m}, default: {cpu: 200m}, max: {cpu: 1}, maxLimitRequestRatio: {cpu: 4}}
    - {type: Pod, max: {cpu: 2}}
    - {type: PersistentVolumeClaim, min: {storage: 1Mi}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disk.example.com
parameters: {type: ssd}
reclaimPolicy: Retain
mountOptions: [noatime]
allowVolumeExpansion: true
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{matchLabelExpressions: [{key: kubernetes.io/os, values: [linux]}]}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk, labels: {use: web}}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteMany]
  storageClassName: fast
  volumeMode: Filesystem
  persistentVolumeReclaimPolicy: Delete
  claimRef: {namespace: default, name: data}
  csi: {driver: disk.example.com, volumeHandle: a, fsType: ext4, readOnly: false, volumeAttributes: {a: b}}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: In, values: [linux]}]}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: shared}
spec: {capacity: {storage: 1Gi}, accessModes: [ReadOnlyMany], nfs: {server: files.invalid, path: /a}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: scratch}
spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a, type: Directory}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 1Gi}}
  selector: {matchLabels: {use: web}, matchExpressions: [{key: use, operator: Exists}]}
  storageClassName: fast
  volumeMode: Filesystem
  volumeName: disk
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: cache}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 1Gi}}
  storageClassName: fast
  dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: a}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: first}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 1, maxReplicas: 2, targetCPUUtilizationPercentage: 50}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: second}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 1
  maxReplicas: 2
  metrics:
    - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}
    - {type: ContainerResource, containerResource: {name: cpu, container: main, target: {type: AverageValue, averageValue: 50m}}}
    - {type: Pods, pods: {metric: {name: a, selector: {matchLabels: {a: b}}}, target: {type: AverageValue, averageValue: 1}}}
    - {type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: web}, metric: {name: a}, target: {type: Value, value: 1}}}
    - {type: External, external: {metric: {name: a}, target: {type: Value, value: 1}}}
  behavior:
    scaleUp: {stabilizationWindowSeconds: 10, selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 10}]}
    scaleDown: {policies: [{type: Percent, value: 50, periodSeconds: 10}]}
