# The Job needs two successes, so it goes on after counting the first.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: none
---
apiVersion: batch/v1
kind: Job
metadata:
  name: task
spec:
  completions: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: task:1
