# The replacement starts before the deleted pod has stopped.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  faults: [pod-delete]
  properties: [job-never-overlaps]
---
apiVersion: batch/v1
kind: Job
metadata: { name: work }
spec:
  template:
    metadata: { annotations: { kubeweave/run-seconds: '600' } }
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: 'app:1' }]
