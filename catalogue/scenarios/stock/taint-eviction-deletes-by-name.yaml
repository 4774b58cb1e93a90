# The pod is deleted by hand, and made again on the other node, while its eviction is under way.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  faults: none
  properties: [deletes-hit-intended-uid]
  steps:
    - do: settle
    - do: taint nodes node-1 maintenance:NoExecute
    - do: delete pod db-0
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
