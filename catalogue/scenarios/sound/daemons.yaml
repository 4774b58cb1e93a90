# An agent on every node, updated and rolled back.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: set image ds/agent main=app:2
    - do: settle
    - do: rollout undo ds/agent
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  minReadySeconds: 3
  revisionHistoryLimit: 1
  selector:
    matchLabels: { app: agent }
  template:
    metadata:
      labels: { app: agent }
    spec:
      containers:
        - name: main
          image: app:1
          resources: { requests: { cpu: 50m, memory: 32Mi } }
