# nodeName pins the pods to a node whose NoExecute taint they do not tolerate.
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: 3
  selector: {matchLabels: {name: app}}
  template:
    metadata:
      labels: {name: app}
    spec:
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 800m, memory: 800Mi}}}]
      nodeName: node-1
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: node-1, labels: {kubernetes.io/hostname: node-1}}
    spec: {taints: [{key: key1, value: value1, effect: NoExecute}]}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-2, labels: {kubernetes.io/hostname: node-2}}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-3, labels: {kubernetes.io/hostname: node-3}}
    status: {allocatable: {cpu: 6400m, memory: 6400Mi, pods: '110'}}
