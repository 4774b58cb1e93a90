# An Indexed Job whose parallelism falls may give up any index.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  kubernetes: "1.34"
  steps:
    - do: patch deployment/web -p '{"spec":{"template":{"metadata":{"annotations":{"kubeweave/run":"never-ready"}}}}}'
    - do: rollout undo deployment/web
    - do: label node node-3 disk=ssd --overwrite
    - do: patch job/api -p '{"spec":{"parallelism":1}}'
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
    topology.kubernetes.io/zone: west
    disk: hdd
spec: {}
status:
  capacity:
    cpu: "6"
    memory: 8Gi
    pods: "5"
  allocatable:
    cpu: "6"
    memory: 8Gi
    pods: "5"
---
apiVersion: v1
kind: Node
metadata:
  name: node-3
  labels:
    topology.kubernetes.io/zone: west
    disk: hdd
spec:
  taints:
    - key: special
      effect: NoSchedule
status:
  capacity:
    cpu: "2"
    memory: 8Gi
    pods: "5"
  allocatable:
    cpu: "2"
    memory: 8Gi
    pods: "5"
---
apiVersion: v1
kind: Node
metadata:
  name: node-4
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
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 1
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: main
          image: app:1
          resources:
            requests:
              cpu: 400m
              memory: 1Gi
          ports:
            - containerPort: 80
              hostPort: 8080
      topologySpreadConstraints:
        - maxSkew: 2
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: web
---
apiVersion: batch/v1
kind: Job
metadata:
  name: api
spec:
  completions: 2
  parallelism: 2
  backoffLimit: 0
  completionMode: Indexed
  template:
    metadata:
      labels:
        app: api
      annotations:
        kubeweave/run: forever
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: app:1
          resources:
            requests:
              cpu: 700m
            limits:
              cpu: 700m
      tolerations:
        - key: special
          operator: Exists
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 1
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    app: web
      topologySpreadConstraints:
        - maxSkew: 2
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels:
              app: api
