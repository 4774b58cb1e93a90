# Over its threshold PodGC takes evicted pods first, then the oldest.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=4,memory=8Gi
  set: {terminated-pod-gc-threshold: '2'}
  steps:
    - do: wait 2s
    - then:
        apiVersion: v1
        kind: Pod
        metadata: {name: second, labels: {app: second}, annotations: {kubeweave/run: fail}}
        spec:
          restartPolicy: Never
          containers: [{name: main, image: 'app:1'}]
    - then:
        apiVersion: v1
        kind: Pod
        metadata: {name: third, labels: {app: third}}
        spec:
          containers: [{name: main, image: 'app:1'}]
    - do: patch pod third --subresource=status -p '{"status":{"phase":"Failed","reason":"Evicted"}}'
    - do: wait 25s
    - then:
        apiVersion: v1
        kind: Pod
        metadata: {name: fourth, labels: {app: fourth}, annotations: {kubeweave/run: fail}}
        spec:
          restartPolicy: Never
          containers: [{name: main, image: 'app:1'}]
    - do: wait 25s
---
apiVersion: v1
kind: Pod
metadata: {name: first, labels: {app: first}, annotations: {kubeweave/run: succeed}}
spec:
  restartPolicy: Never
  containers: [{name: main, image: 'app:1'}]
