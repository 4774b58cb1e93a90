# A template whose pod never becomes ready is rolled out, and then undone. It takes no bad luck.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: none
  properties: [rollout-completes]
  steps:
    - do: settle
    - do: patch sts/db -p '{"spec":{"template":{"metadata":{"annotations":{"kubeweave/run":"never-ready"}}}}}'
    - do: settle
    - do: rollout undo sts/db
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
      containers:
        - name: main
          image: db:1
