# PodGC comes for the pod of a node that is gone, and with many nodes left its two successors rarely share one.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 6
  faults: none
  steps:
    - do: settle
    - do: poweroff node-1
    - do: delete node node-1
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  selector:
    matchLabels: { app: db }
  template:
    metadata:
      labels: { app: db }
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions: [{ key: kubernetes.io/hostname, operator: In, values: [node-1] }]
      containers:
        - name: main
          image: db:1
