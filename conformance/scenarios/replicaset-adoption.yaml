# A ReplicaSet adopts by label alone, releases what stops matching, and leaves failed pods and old templates be.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=4,memory=8Gi
  steps:
    - do: patch pod dead --subresource=status -p '{"status":{"phase":"Failed","reason":"Evicted"}}'
    - then:
        apiVersion: apps/v1
        kind: ReplicaSet
        metadata: {name: web}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers: [{name: main, image: 'app:1'}]
    - do: label pod stray app=other --overwrite
    - do: label pod stray app=web --overwrite
    - do: set image rs/web main=app:2
    - do: delete rs/web --cascade=orphan
    - then:
        apiVersion: apps/v1
        kind: ReplicaSet
        metadata: {name: web}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers: [{name: main, image: 'app:1'}]
    - do: delete rs/web
---
apiVersion: v1
kind: Pod
metadata: {name: stray, labels: {app: web}}
spec:
  containers: [{name: main, image: 'other:1'}]
---
apiVersion: v1
kind: Pod
metadata: {name: dead, labels: {app: web}}
spec:
  containers: [{name: main, image: 'app:1'}]
