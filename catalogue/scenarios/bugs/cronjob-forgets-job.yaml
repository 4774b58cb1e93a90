# The Job is created, and the write that would list it in the CronJob's status fails.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [request-fails]
  maxFaults: 1
  properties: [status-tracks-children]
  steps:
    - do: wait 24h
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
spec:
  schedule: 0 12 * * *
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata:
          annotations: { kubeweave/run: forever }
        spec:
          restartPolicy: Never
          containers:
            - name: main
              image: backup:1
