# The pod is deleted and stops, and its Job is deleted before the next sync.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: none
  properties: [deletions-finish]
  steps:
    - do: settle
    - do: delete pod task-*
    - do: delete job/task
---
apiVersion: batch/v1
kind: Job
metadata:
  name: task
spec:
  template:
    metadata:
      annotations: { kubeweave/run: forever }
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: task:1
