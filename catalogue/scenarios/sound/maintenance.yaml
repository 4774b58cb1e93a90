# Two nodes are drained in turn, under a budget and beside a DaemonSet.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: drain node-1 --ignore-daemonsets
    - do: uncordon node-1
    - do: drain node-2 --ignore-daemonsets
    - do: rollout restart deploy/web
    - do: uncordon node-2
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 2
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers: [{ name: main, image: 'web:1' }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec:
  minAvailable: 1
  selector:
    matchLabels: { app: web }
---
apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent }
spec:
  selector:
    matchLabels: { app: agent }
  template:
    metadata:
      labels: { app: agent }
    spec:
      containers: [{ name: main, image: 'agent:1' }]
