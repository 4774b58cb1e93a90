# One CPU is free, but held for a pod that needs both.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=2
  faults: none
  properties: [fitting-pod-scheduled]
  steps:
    - do: settle
    - then:
        apiVersion: v1
        kind: Pod
        metadata: { name: nominee }
        spec:
          priorityClassName: urgent
          containers: [{ name: main, image: 'app:1', resources: { requests: { cpu: '2' } } }]
    - then:
        apiVersion: v1
        kind: Pod
        metadata: { name: small }
        spec:
          containers: [{ name: main, image: 'app:1', resources: { requests: { cpu: '1' } } }]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: urgent }
value: 1000
---
apiVersion: v1
kind: Pod
metadata: { name: victim }
spec:
  containers: [{ name: main, image: 'app:1', resources: { requests: { cpu: '1' } } }]
