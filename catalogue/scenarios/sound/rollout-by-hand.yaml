# A rollout that is paused, scaled, resumed and undone, each at any moment.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: settle
    - do: set image deploy/web main=app:2
    - do: rollout pause deploy/web
    - do: scale deploy/web --replicas=5
    - do: rollout resume deploy/web
    - do: scale deploy/web --replicas=2
    - do: set image deploy/web main=app:1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
  revisionHistoryLimit: 1
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 1 }
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: main
          image: app:1
          resources: { requests: { cpu: 100m, memory: 64Mi } }
