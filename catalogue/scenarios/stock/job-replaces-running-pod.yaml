# The replacement starts before the deleted pod has stopped. It runs for less than the five minutes after which
# the controller's expectations expire, which would be another way to overlap.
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
    metadata: { annotations: { kubeweave/run-seconds: '120' } }
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: 'app:1' }]
