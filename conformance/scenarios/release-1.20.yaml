# What 1.20 does otherwise: no index label, and a budget that gives up at a pod with no owner.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  kubernetes: '1.20'
  nodes: 2
  steps:
    - do: delete pod db-0
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: main, image: 'app:1'}]
---
apiVersion: v1
kind: Pod
metadata: {name: bare, labels: {app: bare}}
spec:
  containers: [{name: main, image: 'app:1'}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: bare}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: bare}}}
