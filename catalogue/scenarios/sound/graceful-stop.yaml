# Pods that serve on while proxies learn of their deletion.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  properties: [stops-gracefully, prestop-finishes]
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{port: 80}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'app:1', lifecycle: {preStop: {sleep: {seconds: 5}}}}]
