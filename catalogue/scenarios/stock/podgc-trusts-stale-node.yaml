# node-1 is down and marked out of service. The mark is removed, the node returns, and its pod is deleted.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  faults: [node-partition]
  maxFaults: 1
  properties: [statefulset-at-most-one]
  steps:
    - do: taint nodes node-1 node.kubernetes.io/out-of-service-
    - do: poweron node-1
    - do: delete pod db-0
---
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: { kubernetes.io/hostname: node-1 }
spec:
  taints: [{ key: node.kubernetes.io/out-of-service, effect: NoSchedule }]
status:
  allocatable: { cpu: '1', memory: 4Gi, pods: '110' }
  conditions: [{ type: Ready, status: Unknown }]
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: { kubernetes.io/hostname: node-2 }
status:
  allocatable: { cpu: '1', memory: 4Gi, pods: '110' }
  conditions: [{ type: Ready, status: 'True' }]
---
apiVersion: v1
kind: Pod
metadata:
  name: db-0
  labels: { app: db, statefulset.kubernetes.io/pod-name: db-0 }
spec:
  nodeName: node-1
  containers:
    - name: main
      image: app:1
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  updateStrategy: { type: OnDelete }
  selector:
    matchLabels: { app: db }
  template:
    metadata:
      labels: { app: db }
    spec:
      containers:
        - name: main
          image: db:1
