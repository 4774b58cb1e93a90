# The taint arrives while the scheduler is deciding.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: none
  properties: [binds-to-untainted-node]
  steps:
    - do: taint node node-1 reserved=yes:NoSchedule
---
apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers: [{ name: main, image: 'app:1' }]
