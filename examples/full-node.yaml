# One node with room for one of two pods. What must happen to the first before the second can run?
apiVersion: v1
kind: Node
metadata:
  name: node-1
status:
  allocatable: { cpu: '1', memory: 4Gi, pods: '110' }
---
apiVersion: v1
kind: Pod
metadata:
  name: first
spec:
  containers:
    - name: main
      image: example.com/app:1
      resources:
        requests: { cpu: '1' }
---
apiVersion: v1
kind: Pod
metadata:
  name: second
spec:
  tolerations:
    - operator: Exists # The scheduler may use the node even under pressure.
  containers:
    - name: main
      image: example.com/app:1
      resources:
        requests: { cpu: '1' }
