# The pod is evicted from a node that has no kubelet to confirm it.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  faults: [node-loss]
  properties: [terminating-pods-disappear]
---
apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers: [{ name: main, image: 'app:1' }]
