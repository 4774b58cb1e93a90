# A quota holds back a Deployment and its rollout until it is raised. A LimitRange gives the pods what the quota counts.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=8,memory=16Gi
  steps:
    - do: scale deploy/web --replicas=2 -n shop
    - do: set image deploy/web main=web:2 -n shop
    - do: >-
        patch quota compute -n shop -p '{"spec": {"hard": {"pods": "4"}}}'
    - do: wait 12s
    - do: delete service web -n shop
---
apiVersion: v1
kind: Namespace
metadata: { name: shop }
---
apiVersion: v1
kind: LimitRange
metadata: { name: defaults, namespace: shop }
spec:
  limits: [{ type: Container, max: { cpu: 1 }, default: { memory: 256Mi }, defaultRequest: { cpu: 250m } }]
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: compute, namespace: shop }
spec:
  hard: { pods: 2, requests.cpu: 2, limits.cpu: 8, memory: 2Gi }
  scopes: [NotTerminating]
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: idle, namespace: shop }
spec:
  hard: { pods: 0 }
  scopes: [BestEffort]
---
apiVersion: v1
kind: Service
metadata: { name: web, namespace: shop }
spec: { type: NodePort, ports: [{ name: a, port: 80 }, { name: b, port: 81 }] }
---
apiVersion: v1
kind: ResourceQuota
metadata: { name: objects, namespace: shop }
spec:
  hard:
    { configmaps: 5, secrets: 5, services.nodeports: 4, resourcequotas: 5, count/serviceaccounts: 5, count/replicasets.apps: 5 }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web, namespace: shop }
spec:
  replicas: 3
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
metadata: { name: greedy, namespace: shop }
spec:
  replicas: 1
  selector:
    matchLabels: { app: greedy }
  template:
    metadata:
      labels: { app: greedy }
    spec:
      containers: [{ name: main, image: 'greedy:1', resources: { limits: { cpu: 2 } } }]
