# The successor starts on the other node before the old kubelet has heard.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  faults: [force-delete]
  properties: [statefulset-at-most-one]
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
