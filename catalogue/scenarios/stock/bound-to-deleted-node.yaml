# The Node is deleted while the scheduler is deciding.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  faults: [node-delete]
  properties: [binds-to-existing-node]
---
apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers: [{ name: main, image: 'app:1' }]
