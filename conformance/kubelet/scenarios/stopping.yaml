# Hooks, signals and grace periods. A pod that is stopping keeps its room from one that is sent meanwhile.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: wait 15s
    - do: delete pod --all
    - do: wait 5s
    - then:
        apiVersion: v1
        kind: Pod
        metadata:
          name: meanwhile
        spec:
          nodeName: node-1
          containers:
            - name: main
              image: example.com/app:1
              resources: { requests: { cpu: '2' } }
    - do: wait 35s
    - then:
        apiVersion: v1
        kind: Pod
        metadata:
          name: afterwards
        spec:
          nodeName: node-1
          containers:
            - name: main
              image: example.com/app:1
              resources: { requests: { cpu: '2' } }
    - do: wait 15s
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
  name: drains
  annotations:
    kubeweave/stop-code: '0'
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      resources: { requests: { cpu: '2' } }
      lifecycle: { preStop: { sleep: { seconds: 20 } } }
---
apiVersion: v1
kind: Pod
metadata:
  name: deaf
  annotations:
    kubeweave/stop-seconds: 'never'
spec:
  nodeName: node-1
  terminationGracePeriodSeconds: 25
  containers:
    - name: main
      image: example.com/app:1
---
apiVersion: v1
kind: Pod
metadata:
  name: proxied
  annotations:
    kubeweave/stop-seconds: '10'
    kubeweave/stop-code: '0'
    kubeweave/stop-seconds.proxy: '10'
spec:
  nodeName: node-1
  initContainers: [{ name: proxy, image: 'example.com/app:1', restartPolicy: Always }]
  containers:
    - name: main
      image: example.com/app:1
---
apiVersion: v1
kind: Pod
metadata:
  name: abrupt
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
