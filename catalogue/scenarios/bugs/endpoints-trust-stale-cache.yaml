# One Service, and one pod that crashes and comes back.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [pod-crash]
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector: { app: web }
  ports: [{ port: 80 }]
---
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: { app: web }
spec:
  containers:
    - name: main
      image: web:1
