# Recreate waits for a Terminating pod. When that only fails, nothing wakes the Deployment until it is touched.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: poweroff node-1
    - do: set image deploy/web main=app:2
    - do: patch pod web-* --subresource=status -p '{"status":{"phase":"Failed","reason":"Evicted"}}'
    - do: label deploy/web touched=yes
    - do: poweron node-1
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'app:1'}]
