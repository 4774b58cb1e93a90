# The third template arrives while the first ReplicaSet's status still counts a pod that it has been told to give up.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: settle
    - do: set image deploy/web main=app:2
    - do: set image deploy/web main=app:3
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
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
