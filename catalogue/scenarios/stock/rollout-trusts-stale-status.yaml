# The new pod crashes just after it was counted as available.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: none
  properties: [available-within-bounds]
  steps:
    - do: settle
    - do: >-
        patch deploy/web -p
        '{"spec":{"template":{"metadata":{"annotations":{"kubeweave/run":"crash","kubeweave/run-seconds":"1"}}}}}'
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: main, image: 'app:1' }]
