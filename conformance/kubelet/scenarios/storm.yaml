# Pods that tolerate disk pressure are sent to the node again and again.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: wait 15s
    - do: pressure node-1 disk
    - do: wait 35s
---
apiVersion: v1
kind: Node
metadata: { name: node-1 }
status:
  allocatable: { cpu: '2', memory: 4Gi, ephemeral-storage: 1Gi, pods: '110' }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: agent }
spec:
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec:
      tolerations: [{ operator: Exists }]
      containers: [{ name: main, image: 'example.com/app:1' }]
