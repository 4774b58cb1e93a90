# What a 1.34 server cannot judge on a create: dumps with their status, removed versions, and the descheduler's policy.
apiVersion: v1
kind: Namespace
metadata: {name: shop, uid: u1, resourceVersion: '7', creationTimestamp: '2025-06-01T00:00:00Z', deletionTimestamp: '2025-06-01T00:00:00Z'}
spec: {finalizers: [kubernetes]}
status: {phase: Terminating, conditions: [{type: NamespaceContentRemaining, status: 'True', lastTransitionTime: '2025-06-01T00:00:00Z'}]}
---
apiVersion: v1
kind: Service
metadata: {name: web, uid: u2, finalizers: [service.kubernetes.io/load-balancer-cleanup]}
spec: {type: LoadBalancer, clusterIP: 10.96.0.9, clusterIPs: [10.96.0.9], selector: {app: web}, ports: [{port: 80, nodePort: 30080}]}
status: {loadBalancer: {ingress: [{ip: 192.0.2.1, ipMode: VIP}, {hostname: a.example.com}]}}
---
apiVersion: v1
kind: Endpoints
metadata: {name: web, uid: u3, annotations: {endpoints.kubernetes.io/last-change-trigger-time: '2025-06-01T00:00:00Z'}}
subsets: [{addresses: [{ip: 10.0.0.9, targetRef: {kind: Pod, namespace: default, name: gone, uid: u0}}], ports: [{port: 80}]}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: web-a
  uid: u4
  generation: 3
  labels: {kubernetes.io/service-name: web, endpointslice.kubernetes.io/managed-by: endpointslice-controller.k8s.io}
  ownerReferences: [{apiVersion: v1, kind: Service, name: web, uid: u2, controller: true}]
addressType: IPv4
endpoints: null
ports: null
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute, uid: u5}
spec: {hard: {pods: '9'}}
status: {hard: {pods: '9'}, used: {pods: '1'}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk, uid: u6, finalizers: [kubernetes.io/pv-protection], annotations: {pv.kubernetes.io/provisioned-by: disk.example.com}}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteMany]
  claimRef: {namespace: default, name: data, uid: u7}
  csi: {driver: disk.example.com, volumeHandle: a}
status: {phase: Bound, lastPhaseTransitionTime: '2025-06-01T00:00:00Z'}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, uid: u7, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}
spec: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Gi}}, volumeName: disk}
status: {phase: Bound, accessModes: [ReadWriteMany], capacity: {storage: 1Gi}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: second, uid: u8}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3}
status:
  currentReplicas: 2
  desiredReplicas: 2
  lastScaleTime: '2025-06-01T00:00:00Z'
  currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 9, averageValue: 9m}}}]
  conditions: [{type: AbleToScale, status: 'True', reason: ReadyForNewScale, lastTransitionTime: '2025-06-01T00:00:00Z'}]
---
apiVersion: autoscaling/v2beta1
kind: HorizontalPodAutoscaler
metadata: {name: first}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 3
  metrics:
    - {type: Resource, resource: {name: cpu, targetAverageUtilization: 50}}
    - {type: Pods, pods: {metricName: a, targetAverageValue: 1}}
    - {type: Object, object: {metricName: a, target: {apiVersion: v1, kind: Service, name: web}, targetValue: 1}}
---
apiVersion: autoscaling/v2beta2
kind: HorizontalPodAutoscaler
metadata: {name: first}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 3
  metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 50m}}}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingWebhookConfiguration
metadata: {name: inject}
webhooks:
  - name: inject.example.com
    clientConfig: {service: {namespace: default, name: web}}
    rules: [{operations: [CREATE], apiGroups: [''], apiVersions: [v1], resources: [pods]}]
---
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
metadata: {name: policy}
nodeSelector: kubernetes.io/os=linux
maxNoOfPodsToEvictPerNode: 1
maxNoOfPodsToEvictTotal: 2
gracePeriodSeconds: 5
profiles:
  - name: a
    pluginConfig:
      - name: DefaultEvictor
        args:
          nodeFit: true
          minReplicas: 1
          minPodAge: 1s
          priorityThreshold: {value: 10}
          labelSelector: {matchLabels: {app: web}}
          podProtections: {defaultDisabled: [PodsWithLocalStorage], extraEnabled: [PodsWithResourceClaims]}
      - {name: RemoveDuplicates, args: {namespaces: {include: [default]}, excludeOwnerKinds: [Job]}}
      - {name: RemovePodsViolatingTopologySpreadConstraint, args: {constraints: [DoNotSchedule], topologyBalanceNodeFit: false}}
    plugins: {balance: {enabled: [RemoveDuplicates, RemovePodsViolatingTopologySpreadConstraint]}}
