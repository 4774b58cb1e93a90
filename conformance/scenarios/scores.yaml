# One node wins outright each time: by free room, by a preferred zone, and by a taint on the others.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - then:
        apiVersion: v1
        kind: Pod
        metadata: {name: zoned, labels: {app: zoned}}
        spec:
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 50
                  preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [west]}]}
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 100m}}}]
    - do: taint nodes large small shy:PreferNoSchedule
    - then:
        apiVersion: v1
        kind: Pod
        metadata: {name: shy, labels: {app: shy}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 100m}}}]
---
apiVersion: v1
kind: Node
metadata: {name: small, labels: {topology.kubernetes.io/zone: west}}
status: {allocatable: {cpu: '2', memory: 8Gi, pods: '110'}}
---
apiVersion: v1
kind: Node
metadata: {name: medium, labels: {topology.kubernetes.io/zone: east}}
status: {allocatable: {cpu: '4', memory: 8Gi, pods: '110'}}
---
apiVersion: v1
kind: Node
metadata: {name: large, labels: {topology.kubernetes.io/zone: east}}
status: {allocatable: {cpu: '16', memory: 8Gi, pods: '110'}}
---
apiVersion: v1
kind: Pod
metadata: {name: roomy, labels: {app: roomy}}
spec:
  containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 1}}}]
