# The leader freezes with work in hand, and wakes after a standby has done it.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [leader-pause]
  properties: [one-acting-leader]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: main, image: 'app:1' }]
