# Every pod fills a node, so each replacement and the Job's second pod wait for another pod's room.
apiVersion: kubeweave/v1
kind: Scenario
metadata: { name: full-nodes }
spec: { nodes: 3, nodeSize: 'cpu=1,memory=4Gi' }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 2
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers:
        - name: main
          image: web:1
          ports: [{ containerPort: 80, hostPort: 80 }]
          resources: { requests: { cpu: '1' } }
---
apiVersion: batch/v1
kind: Job
metadata: { name: report }
spec:
  completions: 2
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: report:1
          resources: { requests: { cpu: '1' } }
