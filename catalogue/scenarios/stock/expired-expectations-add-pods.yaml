# The pod watch lags through the wait, and then an edit queues the set.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: none
  properties: [no-excess-replicas]
  steps:
    - do: wait 6m
    - do: annotate rs/web note=hello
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
          image: web:1
