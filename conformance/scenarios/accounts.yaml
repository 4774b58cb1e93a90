# The default account comes back, a token goes with its account, and a pod without its account is refused.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=4,memory=8Gi
  set: { enable-admission-plugins: ServiceAccount }
  steps:
    - do: delete serviceaccount default robot -n shop
    - do: scale deploy/web --replicas=2 -n shop
    - do: annotate node node-1 node.alpha.kubernetes.io/ttl=99 --overwrite
---
apiVersion: v1
kind: Namespace
metadata: { name: shop }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: robot, namespace: shop }
---
apiVersion: v1
kind: Secret
metadata:
  name: robot-token
  namespace: shop
  annotations: { kubernetes.io/service-account.name: robot }
type: kubernetes.io/service-account-token
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: shop }
spec:
  replicas: 1
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers: [{ name: main, image: 'web:1' }]
      serviceAccountName: robot
