# The pod is deleted and applied again while the scheduler's watch is down.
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
kind: Pod
metadata:
  name: web
spec:
  nodeName: node-1
  terminationGracePeriodSeconds: 0
  containers:
    - name: main
      image: app:1
      resources: { requests: { cpu: '1' } }
