# Three replicas that must run on three different nodes. Sound, until the cluster has no fourth: see three-nodes.yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: { app: web }
      containers:
        - name: main
          image: example.com/web:1
          resources:
            requests: { cpu: 500m, memory: 128Mi }
