# Rejections, and a critical pod that waits for its victim.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: wait 15s
    - then:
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
              resources: { requests: { cpu: '1' } }
    - do: wait 1s
    - then:
        apiVersion: v1
        kind: Pod
        metadata:
          name: behind
        spec:
          nodeName: node-1
          containers:
            - name: main
              image: example.com/app:1
    - do: wait 40s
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
  name: victim
  annotations:
    kubeweave/stop-seconds: '20'
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      resources: { requests: { cpu: '2' } }
---
apiVersion: v1
kind: Pod
metadata:
  name: windows
spec:
  nodeName: node-1
  os: { name: windows }
  containers:
    - name: main
      image: example.com/app:1
---
apiVersion: v1
kind: Pod
metadata:
  name: tuned
spec:
  nodeName: node-1
  securityContext: { sysctls: [{ name: kernel.msgmax, value: '1' }] }
  containers:
    - name: main
      image: example.com/app:1
---
apiVersion: v1
kind: Pod
metadata:
  name: picky
spec:
  nodeName: node-1
  nodeSelector: { disk: ssd }
  containers:
    - name: main
      image: example.com/app:1
