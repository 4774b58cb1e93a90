# The budget allows no disruption, and a NoExecute taint does not ask it.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: none
  properties: [budget-bounds-all-disruption]
  steps:
    - do: settle
    - do: taint node node-1 repair=yes:NoExecute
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
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec:
  minAvailable: 1
  selector: { matchLabels: { app: web } }
