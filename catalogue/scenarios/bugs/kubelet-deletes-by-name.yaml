# The pod is deleted, forced out and made again while its kubelet is still finishing the first deletion.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: none
  properties: [deletes-hit-intended-uid]
  steps:
    - do: delete pod web
    - do: delete pod web --force --grace-period=0
    - then:
        apiVersion: v1
        kind: Pod
        metadata:
          name: web
        spec:
          nodeName: node-1
          containers:
            - name: main
              image: app:1
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  nodeName: node-1
  containers:
    - name: main
      image: app:1
