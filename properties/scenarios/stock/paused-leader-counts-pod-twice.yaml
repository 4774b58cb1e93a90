# The old leader sees the Job's new status, and not yet that its successor has released the pod.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [leader-pause]
  properties: [job-completes]
---
apiVersion: batch/v1
kind: Job
metadata: { name: work }
spec:
  completions: 2
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: 'app:1' }]
