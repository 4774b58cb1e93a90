# The pod is deleted just before it finishes, and its kubelet hears of that too late to stop it.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: none
  properties: [job-never-reruns]
  steps:
    - do: delete pod -l job-name=work
---
apiVersion: batch/v1
kind: Job
metadata: { name: work }
spec:
  template:
    metadata: { annotations: { kubeweave/run-seconds: '2' } }
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: 'app:1' }]
