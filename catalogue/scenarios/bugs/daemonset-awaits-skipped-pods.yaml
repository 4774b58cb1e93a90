# An agent on every node.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec:
      containers: [{ name: main, image: 'agent:1' }]
