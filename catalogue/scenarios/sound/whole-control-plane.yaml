# The settings of one real cluster, and work for every controller that it ran.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 4
  set:
    controllers: '*,bootstrapsigner,tokencleaner'
    leader-elect: true
    node-monitor-grace-period: 40s
    node-monitor-period: 5s
    pod-eviction-timeout: 1m
    terminated-pod-gc-threshold: 50
    kube-reserved: cpu=500m,memory=512Mi,ephemeral-storage=1Gi
    system-reserved: cpu=500m,memory=512Mi,ephemeral-storage=1Gi
    apiserver-count: 3
    etcd-compaction-interval: 5m
    enable-admission-plugins: NamespaceLifecycle,LimitRanger,ServiceAccount,DefaultStorageClass,DefaultTolerationSeconds,MutatingAdmissionWebhook,ValidatingAdmissionWebhook,ResourceQuota,NodeRestriction
    allocate-node-cidrs: true
  steps:
    - do: load deploy/web 300m
    - do: annotate node node-1 node.alpha.kubernetes.io/ttl-
    - do: delete serviceaccount default -n shop
    - do: delete serviceaccount robot -n shop
    - do: delete namespace trial
    - do: delete replicationcontroller legacy
    - do: delete pvc scratch --wait=false
    - do: settle
    - do: poweroff node-4
    - do: delete node node-4
---
apiVersion: v1
kind: Namespace
metadata: { name: shop }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: team, namespace: shop }
spec: { hard: { pods: 4, requests.cpu: '2' } }
---
apiVersion: v1
kind: LimitRange
metadata: { name: defaults, namespace: shop }
spec: { limits: [{ type: Container, default: { cpu: 100m } }] }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: robot, namespace: shop }
---
apiVersion: v1
kind: Secret
metadata: { name: robot-token, namespace: shop, annotations: { kubernetes.io/service-account.name: robot } }
type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: backup, namespace: shop }
---
apiVersion: v1
kind: Secret
metadata: { name: backup-token, namespace: shop, annotations: { kubernetes.io/service-account.name: backup } }
type: kubernetes.io/service-account-token
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db, namespace: shop }
spec:
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec: { containers: [{ name: main, image: 'db:1' }] }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: scratch }
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: notes, namespace: trial }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, annotations: { kubeweave/min-available: '1' } }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: main, image: 'web:1', resources: { requests: { cpu: 200m } } }] }
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: { name: web }
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
  minReplicas: 2
  maxReplicas: 3
  metrics: [{ type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 50 } } }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec: { minAvailable: 1, selector: { matchLabels: { app: web } } }
---
apiVersion: v1
kind: Service
metadata: { name: web }
spec: { type: LoadBalancer, selector: { app: web }, ports: [{ port: 80 }] }
---
apiVersion: v1
kind: ReplicationController
metadata: { name: legacy }
spec:
  template:
    metadata: { labels: { app: legacy } }
    spec: { containers: [{ name: main, image: 'legacy:1' }] }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec: { containers: [{ name: main, image: 'agent:1' }] }
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: report }
spec:
  schedule: '@daily'
  jobTemplate:
    spec:
      ttlSecondsAfterFinished: 60
      template:
        spec: { restartPolicy: Never, containers: [{ name: main, image: 'report:1' }] }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: cluster-info, namespace: kube-public }
data: { kubeconfig: 'kind: Config' }
---
apiVersion: v1
kind: Secret
metadata: { name: bootstrap-token-aaaaaa, namespace: kube-system }
type: bootstrap.kubernetes.io/token
stringData:
  token-id: aaaaaa
  token-secret: '0000000000000000'
  usage-bootstrap-signing: 'true'
  expiration: '2026-01-01T01:00:00Z'
