# Surge 1 with none unavailable: (3,1), (2,2), (1,3), (0,3).
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: patch deploy/web -p '{"spec":{"template":{"metadata":{"labels":{"version":"v2"},"annotations":{"kubeweave/run":"never-ready"}}}}}'
    - do: annotate pods -l version=v2 kubeweave/run=forever --overwrite
    - do: annotate pods -l version=v2 kubeweave/run=forever --overwrite
    - do: annotate pods -l version=v2 kubeweave/run=forever --overwrite
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'app:1'}]
