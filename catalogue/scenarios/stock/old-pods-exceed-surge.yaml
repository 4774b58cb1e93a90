# The new pod is made while the old one is still there.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [rollout]
  properties: [pods-within-surge]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } }
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: main, image: 'app:1' }]
