# Jobs that complete, fail, and are suspended.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: patch job/long -p '{"spec":{"suspend":true}}'
    - do: patch job/long -p '{"spec":{"suspend":false}}'
    - do: annotate pods -l app=long kubeweave/run=succeed --overwrite
    - do: delete job/indexed
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed}
spec:
  completions: 3
  parallelism: 2
  completionMode: Indexed
  template:
    metadata: {labels: {app: indexed}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: 'app:1'}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: doomed}
spec:
  backoffLimit: 0
  template:
    metadata: {labels: {app: doomed}, annotations: {kubeweave/run: fail}}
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
  template:
    metadata: {labels: {app: long}, annotations: {kubeweave/run: forever}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: 'app:1'}]
