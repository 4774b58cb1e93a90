# The pod is deleted while its bind is under way. In the report it is preemption that deletes it.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [pod-delete]
  properties: [deleted-pods-released]
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: main
      image: app:1
      resources: { requests: { cpu: '1' } }
