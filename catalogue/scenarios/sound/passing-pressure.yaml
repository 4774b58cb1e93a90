# Pressure comes and goes, and PodGC clears away the pods that it evicted.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  set:
    terminated-pod-gc-threshold: 1
  steps:
    - do: pressure node-1 memory
    - do: wait 30s
    - do: pressure node-1 disk
    - do: pressure node-1 off
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: main
          image: app:1
          resources: { requests: { cpu: 100m, memory: 64Mi } }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
spec:
  replicas: 2
  selector:
    matchLabels: { app: cache }
  template:
    metadata:
      labels: { app: cache }
      annotations: { kubeweave/usage: memory=1Gi }
    spec:
      containers:
        - name: main
          image: app:1
          resources: { requests: { cpu: 100m, memory: 64Mi } }
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels: { app: agent }
  template:
    metadata:
      labels: { app: agent }
    spec:
      containers:
        - name: main
          image: app:1
          resources: { requests: { cpu: 100m, memory: 64Mi } }
