# One database that starts in order and loses a replica with its claim, and one cache that starts all at once.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: set image sts/cache main=app:2
    # After a `scale`, the first manifest could be applied again at once: see stock/statefulset-pod-loses-claim.yaml.
    - then:
        apiVersion: apps/v1
        kind: StatefulSet
        metadata:
          name: db
        spec:
          replicas: 2
          persistentVolumeClaimRetentionPolicy: { whenScaled: Delete }
          selector:
            matchLabels: { app: db }
          template:
            metadata:
              labels: { app: db }
            spec:
              containers:
                - name: main
                  image: app:1
          volumeClaimTemplates:
            - metadata: { name: data }
              spec:
                accessModes: [ReadWriteOnce]
                resources: { requests: { storage: 1Gi } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  replicas: 3
  persistentVolumeClaimRetentionPolicy: { whenScaled: Delete }
  selector:
    matchLabels: { app: db }
  template:
    metadata:
      labels: { app: db }
    spec:
      containers:
        - name: main
          image: app:1
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 1Gi } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: cache
spec:
  replicas: 2
  podManagementPolicy: Parallel
  minReadySeconds: 2
  updateStrategy:
    rollingUpdate: { partition: 1 }
  selector:
    matchLabels: { app: cache }
  template:
    metadata:
      labels: { app: cache }
    spec:
      containers:
        - name: main
          image: app:1
