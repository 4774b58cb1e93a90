# The node pool that replaces old-pool.yaml.
apiVersion: v1
kind: Node
metadata:
  name: new-a
  labels: { pool: new, topology.kubernetes.io/zone: zone-a }
status:
  allocatable: { cpu: '4', memory: 16Gi, pods: '110' }
---
apiVersion: v1
kind: Node
metadata:
  name: new-b
  labels: { pool: new, topology.kubernetes.io/zone: zone-b }
status:
  allocatable: { cpu: '4', memory: 16Gi, pods: '110' }
---
apiVersion: v1
kind: Node
metadata:
  name: new-c
  labels: { pool: new, topology.kubernetes.io/zone: zone-c }
status:
  allocatable: { cpu: '4', memory: 16Gi, pods: '110' }
