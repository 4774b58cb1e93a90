# For main.go, with examples/operator/crd.yaml: a site is edited, deleted and made again.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  files: [../../../examples/operator/crd.yaml]
  nodes: 1
  faults: [restart, request-fails, reply-lost, watch-break, stale-apiserver, resource-delete]
  steps:
    - do: patch site shop --type merge -p '{"spec":{"page":"Sale"}}'
    - do: delete site shop
    - do: settle
    - then: { apiVersion: example.com/v1, kind: Website, metadata: { name: shop }, spec: { page: New } }
---
apiVersion: example.com/v1
kind: Website
metadata:
  name: shop
spec:
  page: Shop
