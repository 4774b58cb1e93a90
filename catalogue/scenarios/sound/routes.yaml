# Nodes get their ranges and routes, and a load balancer follows them as they come and go.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  set: { allocate-node-cidrs: true }
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  type: LoadBalancer
  selector: { app: web }
  ports: [{ port: 80 }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: main
          image: web:1
