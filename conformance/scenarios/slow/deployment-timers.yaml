# minReadySeconds holds availability back, and a stuck rollout passes its progress deadline.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: wait 12s
    - do: patch deploy/web -p '{"spec":{"template":{"metadata":{"labels":{"version":"v2"},"annotations":{"kubeweave/run":"never-ready"}}}}}'
    - do: wait 22s
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  minReadySeconds: 10
  progressDeadlineSeconds: 20
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'app:1'}]
