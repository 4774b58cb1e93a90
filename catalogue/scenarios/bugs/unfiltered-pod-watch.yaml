# The pod finishes and stays in the store.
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
  name: task
  annotations: { kubeweave/run: succeed }
spec:
  restartPolicy: Never
  containers:
    - name: main
      image: app:1
      resources: { requests: { cpu: '1' } }
