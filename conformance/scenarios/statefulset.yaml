# A StatefulSet with claims: a partition, an update that sticks and that undo does not free, and a scale-down.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: patch sts/db -p '{"spec":{"updateStrategy":{"rollingUpdate":{"partition":2}}}}'
    - do: set image sts/db main=app:2
    - do: delete pod db-0
    - do: patch sts/db -p '{"spec":{"updateStrategy":{"rollingUpdate":{"partition":0}}}}'
    - do: patch sts/db -p '{"spec":{"template":{"metadata":{"labels":{"version":"v3"},"annotations":{"kubeweave/run":"never-ready"}}}}}'
    - do: rollout undo sts/db
    - do: delete pod db-2
    - do: scale sts/db --replicas=1
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 3
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: main, image: 'app:1'}]
