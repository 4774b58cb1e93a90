# A DaemonSet remakes a rejected pod ever more slowly, and keeps only the latest.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: pressure node-1 disk
    - then:
        apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: agent}
        spec:
          selector: {matchLabels: {app: agent}}
          template:
            metadata: {labels: {app: agent}}
            spec:
              containers: [{name: main, image: 'app:1'}]
    - do: wait 12s
---
apiVersion: v1
kind: Pod
metadata: {name: unplaced, labels: {app: unplaced}}
spec:
  containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 64}}}]
