# The first bind fails, and the second attempt takes the other node.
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
  name: web
spec:
  containers:
    - name: main
      image: app:1
      resources: { requests: { cpu: '1' } }
