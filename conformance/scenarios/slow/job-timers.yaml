# Back-off of 10 s and 20 s, a deleted pod that counts as a failure, a deadline, and a time to live.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: delete pod long-*
    - do: wait 14s
    - do: wait 22s
---
apiVersion: batch/v1
kind: Job
metadata: {name: failing}
spec:
  backoffLimit: 2
  template:
    metadata: {labels: {app: failing}, annotations: {kubeweave/run: fail}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: 'app:1'}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: long}
spec:
  template:
    metadata: {labels: {app: long}, annotations: {kubeweave/run: forever}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: 'app:1'}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: late}
spec:
  activeDeadlineSeconds: 35
  template:
    metadata: {labels: {app: late}, annotations: {kubeweave/run: forever}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: 'app:1'}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: brief}
spec:
  ttlSecondsAfterFinished: 12
  template:
    metadata: {labels: {app: brief}}
    spec:
      restartPolicy: Never
      containers: [{name: main, image: 'app:1'}]
