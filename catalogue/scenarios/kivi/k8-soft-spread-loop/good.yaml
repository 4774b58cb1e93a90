# The descheduler enforces only DoNotSchedule constraints.
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: 6
  selector: {matchLabels: {name: app}}
  template:
    metadata:
      labels: {name: app}
    spec:
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 800m, memory: 800Mi}}}]
      topologySpreadConstraints:
        - {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway,
           labelSelector: {matchLabels: {name: app}}}
        - {topologyKey: lifecycle, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway,
           labelSelector: {matchLabels: {name: app}}}
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 5, preference: {matchExpressions: [{key: lifecycle, operator: In, values: [on-demand]}]}}
            - {weight: 4, preference: {matchExpressions: [{key: lifecycle, operator: In, values: [spot]}]}}
---
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: main
    pluginConfig:
      - name: RemovePodsViolatingTopologySpreadConstraint
        args: {constraints: [DoNotSchedule]}
    plugins: {balance: {enabled: [RemovePodsViolatingTopologySpreadConstraint]}}
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: node-1, labels: {kubernetes.io/hostname: node-1, lifecycle: on-demand}}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-2, labels: {kubernetes.io/hostname: node-2, lifecycle: spot}}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-3, labels: {kubernetes.io/hostname: node-3, lifecycle: spot}}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
