# Recreate beside a ReplicationController, and a Deployment that is deleted in the foreground.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: set image deploy/db main=app:2
    - do: delete deploy/old --cascade=foreground
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: db
spec:
  replicas: 2
  strategy: { type: Recreate }
  selector:
    matchLabels: { app: db }
  template:
    metadata:
      labels: { app: db }
    spec:
      containers:
        - name: main
          image: app:1
          resources: { requests: { cpu: 100m, memory: 64Mi } }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: old
spec:
  replicas: 1
  selector:
    matchLabels: { app: old }
  template:
    metadata:
      labels: { app: old }
    spec:
      containers:
        - name: main
          image: app:1
          resources: { requests: { cpu: 100m, memory: 64Mi } }
---
apiVersion: v1
kind: ReplicationController
metadata:
  name: legacy
spec:
  replicas: 2
  selector: { app: legacy }
  template:
    metadata:
      labels: { app: legacy }
    spec:
      containers:
        - name: main
          image: app:1
