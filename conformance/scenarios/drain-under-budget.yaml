# A budget lets one pod go, whose replacement finds no room, so the drain stops until there is some.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: taint nodes node-2 full:NoSchedule
    - do: drain node-1 --ignore-daemonsets
    - do: taint nodes node-2 full-
    - do: wait 6s
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'app:1'}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}
