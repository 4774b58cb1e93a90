# Pods that write more than their own limits allow.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: wait 150s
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
  name: layer
  annotations:
    kubeweave/usage: 'ephemeral-storage=8Mi'
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      resources: { limits: { ephemeral-storage: 4Mi } }
---
apiVersion: v1
kind: Pod
metadata:
  name: volume
  annotations:
    kubeweave/usage: 'ephemeral-storage=8Mi'
spec:
  nodeName: node-1
  volumes: [{ name: data, emptyDir: { sizeLimit: 4Mi } }]
  containers:
    - name: main
      image: example.com/app:1
      volumeMounts: [{ name: data, mountPath: /data }]
---
apiVersion: v1
kind: Pod
metadata:
  name: fits
  annotations:
    kubeweave/usage: 'ephemeral-storage=2Mi'
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      resources: { limits: { ephemeral-storage: 4Mi } }
