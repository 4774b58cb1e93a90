# A replica goes with its claim, and is wanted again before the claim has gone.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: none
  steps:
    - do: scale sts/db --replicas=0
    - do: scale sts/db --replicas=1
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db }
spec:
  persistentVolumeClaimRetentionPolicy: { whenScaled: Delete }
  selector: { matchLabels: { app: db } }
  template:
    metadata: { labels: { app: db } }
    spec:
      containers: [{ name: main, image: 'app:1' }]
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 1Gi } }
