# Two tasks fill the nodes and a third pod waits. A node that is deleted and registers again then looks free.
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
  name: task-a
  annotations: { kubeweave/run: succeed, kubeweave/run-seconds: '600' }
spec:
  restartPolicy: Never
  containers:
    - name: main
      image: app:1
      resources: { requests: { cpu: '1' } }
---
apiVersion: v1
kind: Pod
metadata:
  name: task-b
  annotations: { kubeweave/run: succeed, kubeweave/run-seconds: '600' }
spec:
  restartPolicy: Never
  containers:
    - name: main
      image: app:1
      resources: { requests: { cpu: '1' } }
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
