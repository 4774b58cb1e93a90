# A control plane with standbys, whose etcd compacts. A crashed leader's successor waits for the Lease.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  set: { leader-elect: true, apiserver-count: 3, etcd-compaction-interval: 10s }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 2
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: main, image: 'web:1', resources: { requests: { cpu: 100m } } }]
