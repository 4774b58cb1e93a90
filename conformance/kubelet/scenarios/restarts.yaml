# Back-off after crashes and OOM kills, and a deadline.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: wait 110s
---
apiVersion: v1
kind: Node
metadata: { name: node-1 }
status:
  allocatable: { cpu: '2', memory: 4Gi, ephemeral-storage: 1Gi, pods: '110' }
---
apiVersion: v1
kind: Pod
metadata:
  name: crashes
  annotations:
    kubeweave/run: 'crash'
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
---
apiVersion: v1
kind: Pod
metadata:
  name: greedy
  annotations:
    kubeweave/usage: 'memory=1Gi'
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      resources: { limits: { memory: 100Mi } }
---
apiVersion: v1
kind: Pod
metadata:
  name: greedy-once
  annotations:
    kubeweave/usage: 'memory=1Gi'
spec:
  nodeName: node-1
  restartPolicy: Never
  containers:
    - name: main
      image: example.com/app:1
      resources: { limits: { memory: 100Mi } }
---
apiVersion: v1
kind: Pod
metadata:
  name: overdue
  annotations:
    kubeweave/stop-seconds: '20'
    kubeweave/stop-code: '0'
spec:
  nodeName: node-1
  activeDeadlineSeconds: 20
  containers:
    - name: main
      image: example.com/app:1
