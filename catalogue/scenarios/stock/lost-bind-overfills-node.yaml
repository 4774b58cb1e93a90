# Two pods, and room for one.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=1
  faults: [reply-lost]
  properties: [bound-within-allocatable]
---
apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers: [{ name: main, image: 'app:1', resources: { requests: { cpu: '1' } } }]
---
apiVersion: v1
kind: Pod
metadata: { name: worker }
spec:
  containers: [{ name: main, image: 'app:1', resources: { requests: { cpu: '1' } } }]
