# With every node lost no pod is evicted, and the node comes back as it was.
# The pod is never ready: while upstream marks pods unready, its tainting pass can slip in and evict them after all.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=4,memory=8Gi
  set: {node-monitor-period: 1s, node-monitor-grace-period: 15s, default-unreachable-toleration-seconds: '15'}
  steps:
    - do: poweroff node-1
    - do: wait 40s
    - do: poweron node-1
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {kubeweave/run: never-ready}}
    spec:
      containers: [{name: main, image: 'app:1'}]
