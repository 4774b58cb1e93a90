# RemoveDuplicates counts nodes that have no room, so the pod that it evicts comes back.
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
---
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: main
    pluginConfig:
      - name: RemoveDuplicates
        args: {}
    plugins: {balance: {enabled: [RemoveDuplicates]}}
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: node-1, labels: {kubernetes.io/hostname: node-1}}
    status: {allocatable: {cpu: 1200m, memory: 1200Mi, pods: '110'}}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-2, labels: {kubernetes.io/hostname: node-2}}
    status: {allocatable: {cpu: 1200m, memory: 1200Mi, pods: '110'}}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-3, labels: {kubernetes.io/hostname: node-3}}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
