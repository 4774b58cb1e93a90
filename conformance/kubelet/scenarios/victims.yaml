# The order of eviction: over its request, then lower priority, then further over. One victim exits with 0.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: wait 15s
    - do: pressure node-1 memory
    - do: wait 50s
---
apiVersion: v1
kind: Node
metadata: { name: node-1 }
status:
  allocatable: { cpu: '2', memory: 4Gi, ephemeral-storage: 1Gi, pods: '110' }
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: { name: high }
value: 100
---
apiVersion: v1
kind: Pod
metadata:
  name: within
  annotations:
    kubeweave/usage: 'memory=50Mi'
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      resources: { requests: { memory: 200Mi } }
---
apiVersion: v1
kind: Pod
metadata:
  name: important
  annotations:
    kubeweave/usage: 'memory=900Mi'
spec:
  nodeName: node-1
  priorityClassName: high
  containers:
    - name: main
      image: example.com/app:1
      resources: { requests: { memory: 100Mi } }
---
apiVersion: v1
kind: Pod
metadata:
  name: slightly
  annotations:
    kubeweave/usage: 'memory=120Mi'
    kubeweave/stop-code: '0'
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      resources: { requests: { memory: 100Mi } }
---
apiVersion: v1
kind: Pod
metadata:
  name: greatly
  annotations:
    kubeweave/usage: 'memory=400Mi'
    kubeweave/stop-seconds: 'never'
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      resources: { requests: { memory: 100Mi } }
---
apiVersion: v1
kind: Pod
metadata:
  name: critical
spec:
  nodeName: node-1
  priorityClassName: system-node-critical
  containers:
    - name: main
      image: example.com/app:1
