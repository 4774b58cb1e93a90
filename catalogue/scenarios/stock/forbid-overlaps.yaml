# Each Job outlasts the minute, and the controller has no record of the last one.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [reply-lost]
  properties: [forbid-never-overlaps]
  steps:
    - do: wait 2m
---
apiVersion: batch/v1
kind: CronJob
metadata: { name: report }
spec:
  schedule: '* * * * *'
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        metadata: { annotations: { kubeweave/run-seconds: '90' } }
        spec:
          restartPolicy: Never
          containers: [{ name: main, image: 'app:1' }]
