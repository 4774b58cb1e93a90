# A pod of higher priority takes the room of the lowest, unless its class says never.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=2,memory=8Gi
  steps:
    - then:
        apiVersion: v1
        kind: Pod
        metadata: {name: polite, labels: {app: polite}}
        spec:
          priorityClassName: polite
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 1500m}}}]
    - do: delete pod polite
    - then:
        apiVersion: v1
        kind: Pod
        metadata: {name: urgent, labels: {app: urgent}}
        spec:
          priorityClassName: high
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 1500m}}}]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 100
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: mid}
value: 10
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: polite}
value: 100
preemptionPolicy: Never
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: batch}
spec:
  replicas: 2
  selector: {matchLabels: {app: batch}}
  template:
    metadata: {labels: {app: batch}}
    spec:
      nodeSelector: {kubernetes.io/hostname: node-2}
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 1}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector: {kubernetes.io/hostname: node-1}
      priorityClassName: mid
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 1}}}]
