# A pod that comes and goes inside a gap in the watch. How long does its ReplicaSet wait to replace it?
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [watch-break, pod-delete]
  properties: [replicas-converge, no-lost-wakeup]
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
      containers:
        - name: main
          image: example.com/web:1
