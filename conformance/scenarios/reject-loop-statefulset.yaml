# A StatefulSet that names a node under pressure remakes its pod without end.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: pressure node-1 disk
    - do: scale sts/db --replicas=1
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 0
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      nodeName: node-1
      containers: [{name: main, image: 'app:1'}]
