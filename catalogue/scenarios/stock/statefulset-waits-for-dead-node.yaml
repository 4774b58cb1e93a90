# The evicted pod stays Terminating, and its name stays taken.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  faults: [node-loss]
  properties: [lost-pods-replaced]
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
