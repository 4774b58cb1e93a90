# The first create times out, although it was carried out.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [reply-lost]
  properties: [one-daemon-pod-per-node]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec:
      containers: [{ name: main, image: 'app:1' }]
