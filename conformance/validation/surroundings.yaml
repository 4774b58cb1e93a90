# What the samples act on.
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {kubeweave/usage: cpu=100m}}
    spec:
      serviceAccountName: web
      containers: [{name: main, image: web, ports: [{name: http, containerPort: 80}], resources: {requests: {cpu: 100m}}}]
      volumes: [{name: a, persistentVolumeClaim: {claimName: data}}, {name: b, persistentVolumeClaim: {claimName: cache}}]
