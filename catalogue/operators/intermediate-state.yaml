apiVersion: example.com/v1
kind: Database
metadata: { name: db }
spec: { storage: 10Gi }
---
apiVersion: kubeweave/v1
kind: Scenario
spec:
  files: [crd.yaml]
  steps:
    - do: settle
    - do: 'patch database db --type=merge -p ''{"spec":{"storage":"15Gi"}}'''
