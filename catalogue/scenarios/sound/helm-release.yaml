# A release with a migration hook is installed, upgraded and rolled back.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  helmWait: true
  steps:
    - upgrade:
        - apiVersion: batch/v1
          kind: Job
          metadata:
            name: migrate
            annotations: { helm.sh/hook: pre-upgrade }
          spec:
            template:
              spec:
                restartPolicy: Never
                containers: [{ name: main, image: app:2 }]
        - apiVersion: apps/v1
          kind: Deployment
          metadata: { name: web }
          spec:
            selector:
              matchLabels: { app: web }
            template:
              metadata:
                labels: { app: web }
              spec:
                containers: [{ name: main, image: app:2 }]
    - do: helm rollback
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: { helm.sh/hook: pre-install }
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: app:1 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers: [{ name: main, image: app:1 }]
