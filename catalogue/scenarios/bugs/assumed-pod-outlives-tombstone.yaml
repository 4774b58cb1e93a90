# The node has room for one pod. It is bound and deleted while the scheduler's watch is down, and its successor waits.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=1,memory=4Gi
  faults: [watch-break, pod-delete]
  properties: [schedulable-pods-get-scheduled]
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
          resources: { requests: { cpu: '1' } }
