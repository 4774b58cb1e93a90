# What 1.25 does otherwise: no index labels, and a Job that ends in one step, still counting a deleted pod as ready.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  kubernetes: '1.25'
  nodes: 2
  steps:
    - do: delete pod long-*
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: main, image: 'app:1'}]
---
apiVersion: v1
kind: Pod
metadata: {name: bare, labels: {app: bare}}
spec:
  containers: [{name: main, image: 'app:1'}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: bare}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: bare}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed}
spec:
  completions: 2
  completionMode: Indexed
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: 'app:1'}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: long}
spec:
  completions: 2
  parallelism: 2
  backoffLimit: 0
  template:
    metadata: {annotations: {kubeweave/run: forever}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: 'app:1'}]
