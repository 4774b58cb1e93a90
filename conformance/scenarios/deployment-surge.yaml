# 25% of 10 is a surge of 3 and 2 unavailable. Readiness comes in steps: (8,5), (3,10), (0,10).
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 3
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: patch deploy/web -p '{"spec":{"template":{"metadata":{"labels":{"version":"v2"},"annotations":{"kubeweave/run":"never-ready"}}}}}'
    - do: annotate pods -l version=v2 kubeweave/run=forever --overwrite
    - do: annotate pods -l version=v2 kubeweave/run=forever --overwrite
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 10
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'app:1'}]
