# A disruption budget makes each drain take one pod at a time.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: drain node-1
    - do: uncordon node-1
    - do: drain node-2
    - do: uncordon node-2
    - do: drain node-3
    - do: uncordon node-3
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, annotations: {kubeweave/min-available: '2'}}
spec:
  replicas: 3
  selector: {matchLabels: {name: app}}
  template:
    metadata:
      labels: {name: app}
    spec:
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 800m, memory: 800Mi}}}]
      topologySpreadConstraints:
        - {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway,
           labelSelector: {matchLabels: {name: app}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: app}
spec: {minAvailable: 2, selector: {matchLabels: {name: app}}}
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: node-1, labels: {kubernetes.io/hostname: node-1}}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-2, labels: {kubernetes.io/hostname: node-2}}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-3, labels: {kubernetes.io/hostname: node-3}}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
