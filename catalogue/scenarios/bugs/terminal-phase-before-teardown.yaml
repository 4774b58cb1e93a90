# Each of the Job's pods fills the node, so the second is bound as soon as the first has Succeeded.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=1,memory=4Gi
  faults: none
  properties: [scheduled-pods-are-admitted]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: task
spec:
  completions: 2
  parallelism: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: task:1
          resources: { requests: { cpu: '1' } }
