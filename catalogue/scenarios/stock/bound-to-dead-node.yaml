# The node loses power before the pod is bound.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  faults: [node-loss]
  properties: [binds-to-live-node]
---
apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers: [{ name: main, image: 'app:1' }]
