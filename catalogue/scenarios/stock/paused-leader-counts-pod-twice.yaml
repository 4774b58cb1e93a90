# The old leader sees the Job's new status, and not yet that its successor has released the pod.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [leader-pause]
  properties: [job-completes]
  steps:
    - do: delete pod -l job-name=work
---
apiVersion: batch/v1
kind: Job
metadata: { name: work }
spec:
  template:
    metadata: { annotations: { kubeweave/run: forever } }
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: 'app:1' }]
