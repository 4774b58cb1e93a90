# Without surge the old ReplicaSet shrinks first, so for a moment it alone is active, at the size that the user then asks for.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: settle
    - do: set image deploy/web main=app:2
    - do: scale deploy/web --replicas=1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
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
