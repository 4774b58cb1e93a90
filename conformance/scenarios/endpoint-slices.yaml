# Slices of two fill up, go when they are empty, and leave one placeholder.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  set: {max-endpoints-per-slice: 2}
  steps:
    - do: scale sts/db --replicas=5
    - do: scale sts/db --replicas=0
    - do: scale sts/db --replicas=1
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec:
  clusterIP: None
  selector: {app: db}
  ports: [{port: 5432}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: main, image: 'db:1'}]
