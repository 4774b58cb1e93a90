# A deleted namespace loses its pods, then the rest, and stays while a finalizer holds a ConfigMap.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: delete namespace shop
    - do: wait 20s
    - do: >-
        patch configmap held -n shop --type=merge -p '{"metadata": {"finalizers": null}}'
    - do: wait 15s
---
apiVersion: v1
kind: Namespace
metadata: { name: shop }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: held, namespace: shop, finalizers: [example.com/hold] }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: robot, namespace: shop }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: shop }
spec:
  replicas: 2
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers: [{ name: main, image: 'web:1' }]
      terminationGracePeriodSeconds: 1
