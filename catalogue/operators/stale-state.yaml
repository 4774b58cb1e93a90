apiVersion: example.com/v1
kind: Database
metadata: { name: db }
spec: { members: 1 }
---
apiVersion: kubeweave/v1
kind: Scenario
spec:
  files: [crd.yaml]
  faults: [default, stale-apiserver]
  steps:
    - do: settle
    - do: delete database db
    - do: settle
    - then: { apiVersion: example.com/v1, kind: Database, metadata: { name: db }, spec: { members: 1 } }
