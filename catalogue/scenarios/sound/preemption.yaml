# An urgent Job takes the room of a Deployment's pods, which come back when it has finished.
apiVersion: kubeweave/v1
kind: Scenario
metadata: { name: preemption }
spec: { nodes: 2, nodeSize: 'cpu=2,memory=4Gi' }
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: urgent }
value: 1000
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 3
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers:
        - name: main
          image: web:1
          resources: { requests: { cpu: '1' } }
---
apiVersion: batch/v1
kind: Job
metadata: { name: migrate }
spec:
  template:
    spec:
      priorityClassName: urgent
      restartPolicy: Never
      containers:
        - name: main
          image: migrate:1
          resources: { requests: { cpu: '2' } }
