# A Deployment whose first status after a new ReplicaSet already counts its pod keeps the reason NewReplicaSetCreated.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  kubernetes: "1.34"
  steps:
    - do: patch deployment/api -p '{"spec":{"template":{"metadata":{"annotations":{"kubeweave/run":"never-ready"}}}}}'
---
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels:
    topology.kubernetes.io/zone: east
    disk: hdd
spec: {}
status:
  capacity:
    cpu: "2"
    memory: 8Gi
    pods: "110"
  allocatable:
    cpu: "2"
    memory: 8Gi
    pods: "110"
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels:
    topology.kubernetes.io/zone: east
    disk: hdd
spec: {}
status:
  capacity:
    cpu: "2"
    memory: 8Gi
    pods: "110"
  allocatable:
    cpu: "2"
    memory: 8Gi
    pods: "110"
---
apiVersion: v1
kind: Node
metadata:
  name: node-3
  labels:
    topology.kubernetes.io/zone: east
    disk: hdd
spec: {}
status:
  capacity:
    cpu: "2"
    memory: 4Gi
    pods: "110"
  allocatable:
    cpu: "2"
    memory: 4Gi
    pods: "110"
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: high
value: 100
---
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels:
    app: web
spec:
  containers:
    - name: main
      image: app:1
      resources:
        requests:
          cpu: 100m
          memory: 256Mi
        limits:
          cpu: 100m
          memory: 256Mi
  priorityClassName: high
  tolerations:
    - key: special
      operator: Exists
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 3
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app: api
  template:
    metadata:
      labels:
        app: api
    spec:
      containers:
        - name: main
          image: app:1
          resources:
            requests:
              memory: 256Mi
      nodeSelector:
        disk: ssd
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: topology.kubernetes.io/zone
                    operator: NotIn
                    values:
                      - west
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
spec:
  maxUnavailable: 0
  selector:
    matchLabels:
      app: api
