# The autoscaler adds a pod that no node can take without breaking one of two spread constraints.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: load deploy/app 4400m
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: 5
  selector: {matchLabels: {name: app}}
  template:
    metadata:
      labels: {name: app}
    spec:
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 800m, memory: 800Mi}}}]
      topologySpreadConstraints:
        - {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule,
           labelSelector: {matchLabels: {name: app}}}
        - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule,
           labelSelector: {matchLabels: {name: app}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: app}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app}
  minReplicas: 5
  maxReplicas: 6
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 91}}}]
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: node-1, labels: {kubernetes.io/hostname: node-1, topology.kubernetes.io/zone: zone-1}}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-2, labels: {kubernetes.io/hostname: node-2, topology.kubernetes.io/zone: zone-1}}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-3, labels: {kubernetes.io/hostname: node-3, topology.kubernetes.io/zone: zone-2}}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
