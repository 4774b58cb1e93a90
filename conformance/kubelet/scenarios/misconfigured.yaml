# Probes of a port that their container lacks, and a root user under runAsNonRoot.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: wait 45s
---
apiVersion: v1
kind: Node
metadata: { name: node-1 }
status:
  allocatable: { cpu: '2', memory: 4Gi, ephemeral-storage: 1Gi, pods: '110' }
---
apiVersion: v1
kind: Pod
metadata: { name: startup }
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      ports: [{ name: http, containerPort: 80 }]
      startupProbe: { httpGet: { port: health }, periodSeconds: 2 }
---
apiVersion: v1
kind: Pod
metadata: { name: readiness }
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      ports: [{ name: http, containerPort: 80 }]
      readinessProbe: { tcpSocket: { port: health }, periodSeconds: 2 }
---
apiVersion: v1
kind: Pod
metadata: { name: liveness }
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      ports: [{ name: http, containerPort: 80 }]
      livenessProbe: { httpGet: { port: health }, periodSeconds: 2 }
---
apiVersion: v1
kind: Pod
metadata: { name: root }
spec:
  nodeName: node-1
  securityContext: { runAsNonRoot: true }
  containers:
    - name: main
      image: example.com/app:1
      securityContext: { runAsUser: 0 }
