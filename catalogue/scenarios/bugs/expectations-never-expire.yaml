# The pod is made and deleted while the controller manager's watch is down.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [watch-break, pod-delete]
---
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      terminationGracePeriodSeconds: 0
      containers:
        - name: main
          image: web:1
