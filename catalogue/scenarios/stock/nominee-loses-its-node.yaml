# A critical pod arrives while the victim is on its way out.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=1
  faults: none
  properties: [nominee-gets-its-node]
  steps:
    - do: settle
    - then:
        apiVersion: v1
        kind: Pod
        metadata: { name: nominee }
        spec:
          priorityClassName: urgent
          containers: [{ name: main, image: 'app:1', resources: { requests: { cpu: '1' } } }]
    - then:
        apiVersion: v1
        kind: Pod
        metadata: { name: critical }
        spec:
          priorityClassName: system-cluster-critical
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
