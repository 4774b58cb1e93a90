# What the build checks once, so that the code which a check needs is compiled. It must fail, to reach the reports too.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  bugs: [unfiltered-pod-watch]
  steps: [{ do: scale deploy/web --replicas=2 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: main, image: 'app:1', resources: { requests: { cpu: 100m } } }] }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec: { containers: [{ name: main, image: 'app:1' }] }
---
apiVersion: batch/v1
kind: Job
metadata: { name: once }
spec:
  template:
    spec: { restartPolicy: Never, containers: [{ name: main, image: 'app:1' }] }
