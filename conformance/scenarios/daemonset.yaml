# A DaemonSet follows taints and labels, ignores a cordon, and updates with and without surge.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: cordon node-1
    - do: taint nodes node-3 special-
    - do: patch ds/agent -p '{"spec":{"template":{"metadata":{"labels":{"version":"v2"},"annotations":{"kubeweave/run":"never-ready"}}}}}'
    - do: rollout undo ds/agent
    - do: patch ds/agent -p '{"spec":{"updateStrategy":{"rollingUpdate":{"maxSurge":1,"maxUnavailable":0}}}}'
    - do: patch ds/agent -p '{"spec":{"template":{"metadata":{"labels":{"version":"v3"},"annotations":{"kubeweave/run":"never-ready"}}}}}'
    - do: annotate pods -l version=v3 kubeweave/run=forever --overwrite
    - do: taint nodes node-2 special:NoExecute
---
apiVersion: v1
kind: Node
metadata: {name: node-1, labels: {topology.kubernetes.io/zone: east}}
status: {allocatable: {cpu: '2', memory: 8Gi, pods: '110'}}
---
apiVersion: v1
kind: Node
metadata: {name: node-2, labels: {topology.kubernetes.io/zone: east}}
status: {allocatable: {cpu: '2', memory: 8Gi, pods: '110'}}
---
apiVersion: v1
kind: Node
metadata: {name: node-3, labels: {topology.kubernetes.io/zone: east}}
spec: {taints: [{key: special, effect: NoSchedule}]}
status: {allocatable: {cpu: '2', memory: 8Gi, pods: '110'}}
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
