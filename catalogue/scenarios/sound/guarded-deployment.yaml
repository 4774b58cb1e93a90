# Rollouts never go below three ready pods, and drains never below two.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: { kubeweave/min-available: '2' }
spec:
  replicas: 3
  minReadySeconds: 5
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: main
          image: app:1
          resources: { requests: { cpu: 100m, memory: 64Mi } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
spec:
  minAvailable: 2
  selector:
    matchLabels: { app: web }
