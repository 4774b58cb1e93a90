# A pod that fails frees its node at once, though its object stays.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=1,memory=8Gi
  steps:
    - then:
        apiVersion: v1
        kind: Pod
        metadata: {name: second, labels: {app: second}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 1}}}]
    - do: patch pod first --subresource=status -p '{"status":{"phase":"Failed","reason":"Evicted"}}'
    - do: delete pod first
    - then:
        apiVersion: v1
        kind: Pod
        metadata: {name: third, labels: {app: third}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 1}}}]
    - do: delete pod third
---
apiVersion: v1
kind: Pod
metadata: {name: first, labels: {app: first}}
spec:
  containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 1}}}]
