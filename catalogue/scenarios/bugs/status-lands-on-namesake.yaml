# The usual way to change a field that is immutable: delete the StatefulSet without its pods, and make it again.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  steps:
    - do: settle
    - do: delete sts db --cascade=orphan
    - then:
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: { name: db }
        spec:
          serviceName: db-headless
          selector: { matchLabels: { app: db } }
          template:
            metadata: { labels: { app: db } }
            spec:
              containers: [{ name: main, image: 'app:1' }]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  serviceName: db
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec:
      containers: [{ name: main, image: 'app:1' }]
