# A control plane with standbys.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  set: { leader-elect: true }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 1
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: main, image: 'web:1' }]
