# The order of a scale-down: unbound, then not ready, then by deletion cost.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=4,memory=8Gi
  steps:
    - then:
        apiVersion: apps/v1
        kind: ReplicaSet
        metadata: {name: web}
        spec:
          replicas: 5
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers: [{name: main, image: 'app:1'}]
    - do: scale rs/web --replicas=4
    - do: scale rs/web --replicas=3
    - do: scale rs/web --replicas=2
    - do: scale rs/web --replicas=1
---
apiVersion: v1
kind: Pod
metadata: {name: costly, labels: {app: web}, annotations: {controller.kubernetes.io/pod-deletion-cost: '5'}}
spec:
  containers: [{name: main, image: 'app:1'}]
---
apiVersion: v1
kind: Pod
metadata: {name: plain, labels: {app: web}}
spec:
  containers: [{name: main, image: 'app:1'}]
---
apiVersion: v1
kind: Pod
metadata: {name: cheap, labels: {app: web}, annotations: {controller.kubernetes.io/pod-deletion-cost: '-5'}}
spec:
  containers: [{name: main, image: 'app:1'}]
---
apiVersion: v1
kind: Pod
metadata: {name: unready, labels: {app: web}, annotations: {kubeweave/run: never-ready}}
spec:
  containers: [{name: main, image: 'app:1'}]
---
apiVersion: v1
kind: Pod
metadata: {name: unbound, labels: {app: web}}
spec:
  containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 64}}}]
