# A paused Deployment scales but does not roll. Undo gives an old ReplicaSet a new revision.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: rollout pause deploy/web
    - do: set image deploy/web main=app:2
    - do: scale deploy/web --replicas=3
    - do: rollout resume deploy/web
    - do: set image deploy/web main=app:3
    - do: rollout undo deploy/web
    - do: rollout undo deploy/web
    - do: rollout undo deploy/web --to-revision=1
    - do: patch deploy/web -p '{"spec":{"revisionHistoryLimit":1}}'
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'app:1'}]
