# A stuck rollout is scaled in proportion, and then overtaken by a third template.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 3
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: patch deploy/web -p '{"spec":{"template":{"metadata":{"labels":{"version":"v2"},"annotations":{"kubeweave/run":"never-ready"}}}}}'
    - do: scale deploy/web --replicas=15
    - do: scale deploy/web --replicas=5
    - do: scale deploy/web --replicas=10
    - do: patch deploy/web -p '{"spec":{"template":{"metadata":{"labels":{"version":"v3"},"annotations":{"kubeweave/run":"never-ready"}}}}}'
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
