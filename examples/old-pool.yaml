# A node pool in three zones, which new-pool.yaml is to replace.
apiVersion: v1
kind: Node
metadata:
  name: old-a
  labels: { pool: old, topology.kubernetes.io/zone: zone-a }
status:
  allocatable: { cpu: '4', memory: 16Gi, pods: '110' }
---
apiVersion: v1
kind: Node
metadata:
  name: old-b
  labels: { pool: old, topology.kubernetes.io/zone: zone-b }
status:
  allocatable: { cpu: '4', memory: 16Gi, pods: '110' }
---
apiVersion: v1
kind: Node
metadata:
  name: old-c
  labels: { pool: old, topology.kubernetes.io/zone: zone-c }
status:
  allocatable: { cpu: '4', memory: 16Gi, pods: '110' }
