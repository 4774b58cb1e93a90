# Two ticks under each concurrency policy. Forbid starts the missed run once the first has finished.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: wait 2m
    - do: annotate pods -l app=forbid kubeweave/run=succeed --overwrite
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: allow}
spec:
  schedule: '* * * * *'
  concurrencyPolicy: Allow
  jobTemplate:
    spec:
      template:
        metadata: {labels: {app: allow}, annotations: {kubeweave/run: forever}}
        spec:
          restartPolicy: Never
          containers: [{name: main, image: 'app:1'}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: forbid}
spec:
  schedule: '* * * * *'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata: {labels: {app: forbid}, annotations: {kubeweave/run: forever}}
        spec:
          restartPolicy: Never
          containers: [{name: main, image: 'app:1'}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: replace}
spec:
  schedule: '* * * * *'
  concurrencyPolicy: Replace
  jobTemplate:
    spec:
      template:
        metadata: {labels: {app: replace}, annotations: {kubeweave/run: forever}}
        spec:
          restartPolicy: Never
          containers: [{name: main, image: 'app:1'}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: history}
spec:
  schedule: '* * * * *'
  concurrencyPolicy: Allow
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      template:
        metadata: {labels: {app: history}}
        spec:
          restartPolicy: Never
          containers: [{name: main, image: 'app:1'}]
