# The pods are small enough for any node to hold its share, and request what they use.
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
        kubeweave/usage: memory=800Mi
    spec:
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 800m, memory: 800Mi}}}]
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
