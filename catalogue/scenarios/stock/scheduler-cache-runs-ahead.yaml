# Any pod shows it: the scheduler assumes it before it binds it.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: none
  properties: [scheduler-cache-equals-store]
---
apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers: [{ name: main, image: 'app:1' }]
