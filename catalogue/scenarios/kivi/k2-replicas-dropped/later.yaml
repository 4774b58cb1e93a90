# What the user applies later.
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {name: app}}
  template:
    metadata:
      labels: {name: app}
      annotations:
        kubeweave/usage: cpu=1600m
    spec:
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 800m, memory: 800Mi}}}]
