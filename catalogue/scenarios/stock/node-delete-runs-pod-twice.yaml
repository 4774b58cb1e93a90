# The Node of a machine that is only cut off is deleted.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  faults: [node-partition]
  properties: [statefulset-at-most-one]
  steps:
    - do: settle
    - do: delete node node-1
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
