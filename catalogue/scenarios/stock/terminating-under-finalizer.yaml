# Nothing here removes the finalizer.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [pod-delete]
  properties: [terminating-pods-disappear]
---
apiVersion: v1
kind: Pod
metadata: { name: web, finalizers: [example.com/hold] }
spec:
  containers: [{ name: main, image: 'app:1' }]
