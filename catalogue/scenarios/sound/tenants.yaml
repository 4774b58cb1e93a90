# A quota with room for a rollout, defaults from a LimitRange, and a second namespace that is deleted.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  steps:
    - do: delete serviceaccount default -n shop
    - do: delete namespace trial
---
apiVersion: v1
kind: Namespace
metadata: { name: shop }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: team, namespace: shop }
spec:
  hard: { pods: 3, requests.cpu: 1500m, secrets: 2 }
---
apiVersion: v1
kind: LimitRange
metadata: { name: defaults, namespace: shop }
spec:
  limits: [{ type: Container, default: { cpu: 500m } }]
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
  replicas: 2
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers: [{ name: main, image: 'web:1' }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: demo, namespace: trial }
spec:
  replicas: 1
  selector:
    matchLabels: { app: demo }
  template:
    metadata:
      labels: { app: demo }
    spec:
      containers: [{ name: main, image: 'demo:1' }]
