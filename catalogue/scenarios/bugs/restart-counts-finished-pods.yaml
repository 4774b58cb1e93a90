# A pod fills the node and ends. A younger one takes its place, and then the kubelet restarts.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=1,memory=4Gi
  faults: [restart]
  properties: [restart-keeps-running-pods]
  steps:
    - do: wait 1m
    - then:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
        spec:
          containers:
            - name: main
              image: app:1
              resources: { requests: { cpu: '1' } }
---
apiVersion: v1
kind: Pod
metadata:
  name: task
  annotations: { kubeweave/run: succeed }
spec:
  restartPolicy: Never
  containers:
    - name: main
      image: app:1
      resources: { requests: { cpu: '1' } }
