# Three of four nodes go down together.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  faults: none
  properties: [lost-pods-replaced]
  steps:
    - do: settle
    - do: poweroff node-1
    - do: poweroff node-2
    - do: poweroff node-3
---
apiVersion: v1
kind: Node
metadata: { name: node-1 }
---
apiVersion: v1
kind: Node
metadata: { name: node-2 }
---
apiVersion: v1
kind: Node
metadata: { name: node-3 }
---
apiVersion: v1
kind: Node
metadata: { name: node-4 }
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers: [{ name: main, image: 'app:1' }]
