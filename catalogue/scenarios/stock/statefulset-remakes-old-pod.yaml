# The server fills in rollingUpdate only where the strategy has no type.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  properties: [no-churn]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  podManagementPolicy: Parallel
  updateStrategy: { type: RollingUpdate }
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec:
      containers: [{ name: main, image: 'app:1' }]
