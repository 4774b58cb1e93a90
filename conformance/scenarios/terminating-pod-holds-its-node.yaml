# With its kubelet away a deleted pod stays Terminating. It is replaced at once, and the replacement finds no room.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=1,memory=8Gi
  steps:
    - do: poweroff node-1
    - do: delete pod web-* --grace-period=1
    - do: wait 2s
    - do: poweron node-1
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 1}}}]
