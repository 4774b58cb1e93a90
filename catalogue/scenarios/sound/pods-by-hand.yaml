# Pods are run, relabelled and deleted by hand, around a ReplicaSet and a budget.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: run probe --image=probe:1
    - do: label pod web-* app=debug --overwrite
    - do: delete pod -l app=debug --now
    - do: scale rs/web --replicas=3
    - do: delete pod probe
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: { name: web }
spec:
  replicas: 2
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers: [{ name: main, image: 'web:1' }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: web }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: web }
