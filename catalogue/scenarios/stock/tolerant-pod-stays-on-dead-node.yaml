# The toleration has no tolerationSeconds.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  faults: [node-loss]
  properties: [lost-pods-replaced]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      tolerations: [{ key: node.kubernetes.io/unreachable, operator: Exists }]
      containers: [{ name: main, image: 'app:1' }]
