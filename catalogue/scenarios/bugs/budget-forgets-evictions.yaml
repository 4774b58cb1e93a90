# Four replicas on two nodes, of which a drain may take one at a time.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, annotations: { kubeweave/min-available: '3' } }
spec:
  replicas: 4
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: main, image: 'web:1' }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec:
  minAvailable: 3
  selector: { matchLabels: { app: web } }
