# A ReplicationController scales, replaces a pod, and takes its pods with it.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: scale rc/web --replicas=4
    - do: delete pod web-*
    - do: scale rc/web --replicas=1
    - do: delete rc/web --cascade=foreground
---
apiVersion: v1
kind: ReplicationController
metadata: {name: web}
spec:
  replicas: 2
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'app:1'}]
