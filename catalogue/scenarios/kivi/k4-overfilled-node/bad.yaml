# Three pods fit a node by their requests but not by their use, so each node in turn evicts one.
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: 7
  selector: {matchLabels: {name: app}}
  template:
    metadata:
      labels: {name: app}
      annotations:
        kubeweave/usage: memory=2200Mi
    spec:
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 2100m, memory: 2100Mi}}}]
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
