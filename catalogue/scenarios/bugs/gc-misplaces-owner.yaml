# A pod is copied to another namespace with its owner reference. Nothing happens until the collector restarts.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: [restart]
  properties: [live-owner-keeps-children]
  steps:
    - then:
        apiVersion: v1
        kind: Pod
        metadata:
          name: copy
          namespace: other
          ownerReferences: [{ apiVersion: v1, kind: ConfigMap, name: owner, uid: 7c1f0d52-0000-4000-8000-000000000001 }]
        spec:
          containers:
            - name: main
              image: app:1
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: owner
  uid: 7c1f0d52-0000-4000-8000-000000000001
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: child
  ownerReferences: [{ apiVersion: v1, kind: ConfigMap, name: owner, uid: 7c1f0d52-0000-4000-8000-000000000001 }]
