# A lost node is tainted and its pods are evicted. The StatefulSet waits until PodGC has cleared the deleted node.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  nodeSize: cpu=4,memory=8Gi
  set: {node-monitor-period: 1s, node-monitor-grace-period: 15s, default-unreachable-toleration-seconds: '15'}
  steps:
    - do: poweroff node-1
    - do: wait 18s
    - do: wait 17s
    - do: delete node node-1
    - do: wait 25s
    - do: wait 45s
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
      containers: [{name: main, image: 'app:1'}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: main, image: 'app:1'}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers: [{name: main, image: 'app:1'}]
