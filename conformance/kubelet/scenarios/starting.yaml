# Init containers, probes that pass late or never, an image that cannot be pulled, and a Secret that comes late.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: wait 45s
    - then: { apiVersion: v1, kind: Secret, metadata: { name: late } }
    - do: wait 60s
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
  name: initialized
  annotations:
    kubeweave/run-seconds.first: '30'
spec:
  nodeName: node-1
  initContainers: [{ name: first, image: 'example.com/app:1' }]
  containers:
    - name: main
      image: example.com/app:1
---
apiVersion: v1
kind: Pod
metadata:
  name: slow
  annotations:
    kubeweave/startup-seconds: '35'
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      startupProbe: { httpGet: { port: 80 }, failureThreshold: 6 }
---
apiVersion: v1
kind: Pod
metadata:
  name: killed
  annotations:
    kubeweave/startup-seconds: '300'
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      livenessProbe: { httpGet: { port: 80 } }
      readinessProbe: { httpGet: { port: 80 } }
---
apiVersion: v1
kind: Pod
metadata:
  name: unpulled
  annotations:
    kubeweave/run: 'pull-fails'
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/absent:1
---
apiVersion: v1
kind: Pod
metadata:
  name: unconfigured
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      envFrom: [{ secretRef: { name: late } }]
