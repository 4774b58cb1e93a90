# The pod moves to the other node, and its old kubelet then restarts into the past.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  faults: [stale-apiserver]
  properties: [statefulset-at-most-one]
  steps:
    - do: settle
    - do: drain node-1
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec:
      containers: [{ name: main, image: 'app:1' }]
