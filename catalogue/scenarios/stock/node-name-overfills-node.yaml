# Two pods name a node that has room for one.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=1
  faults: none
  properties: [bound-within-allocatable]
  steps:
    - then:
        apiVersion: v1
        kind: Pod
        metadata: { name: worker }
        spec:
          nodeName: node-1
          containers: [{ name: main, image: 'app:1', resources: { requests: { cpu: '1' } } }]
---
apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  nodeName: node-1
  containers: [{ name: main, image: 'app:1', resources: { requests: { cpu: '1' } } }]
