# Each pod fills a node. Once the first pod's assumption has expired, its node looks as free as the other.
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: { kubernetes.io/hostname: node-1 }
status:
  allocatable: { cpu: '1', memory: 4Gi, pods: '110' }
  conditions: [{ type: Ready, status: 'True' }]
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: { kubernetes.io/hostname: node-2 }
status:
  allocatable: { cpu: '1', memory: 4Gi, pods: '110' }
  conditions: [{ type: Ready, status: 'True' }]
---
apiVersion: v1
kind: Pod
metadata:
  name: web-a
spec:
  containers:
    - name: main
      image: app:1
      resources: { requests: { cpu: '1' } }
---
apiVersion: v1
kind: Pod
metadata:
  name: web-b
spec:
  containers:
    - name: main
      image: app:1
      resources: { requests: { cpu: '1' } }
