# A cluster's own Nodes, in place of the roomy ones that kubeweave makes up. web.yaml cannot roll out on these.
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: { kubernetes.io/hostname: node-1 }
status:
  allocatable: { cpu: '2', memory: 8Gi, pods: '110' }
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: { kubernetes.io/hostname: node-2 }
status:
  allocatable: { cpu: '2', memory: 8Gi, pods: '110' }
---
apiVersion: v1
kind: Node
metadata:
  name: node-3
  labels: { kubernetes.io/hostname: node-3 }
status:
  allocatable: { cpu: '2', memory: 8Gi, pods: '110' }
