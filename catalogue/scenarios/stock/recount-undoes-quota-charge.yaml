# The Deployment wants more pods than the quota allows, so it takes any room that a recount seems to give.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [pod-delete]
  properties: [quota-respected]
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: team }
spec:
  hard: { pods: 2 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: default }
spec:
  replicas: 3
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers: [{ name: main, image: 'web:1' }]
