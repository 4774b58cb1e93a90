# While no watch breaks, every controller here is woken by an event or a timer, and none needs the resync.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  faults: [restart, request-fails, node-pressure, node-loss, pod-crash, pod-delete, rollout]
  properties: [replicas-converge, rollout-completes, no-churn, no-lost-wakeup]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: main
          image: app:1
