# The pod names a node that is too small for it.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=1
  faults: none
  properties: [no-churn]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      nodeName: node-1
      containers: [{ name: main, image: 'app:1', resources: { requests: { cpu: '2' } } }]
