# The kubelet rejects each of a DaemonSet's pods while the user goes on working. Its back-off makes that rest, not churn.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  steps:
    - do: pressure node-1 disk
    - do: set image daemonset/agent main=agent:2
    - do: pressure node-1 off
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels: { app: agent }
  template:
    metadata:
      labels: { app: agent }
    spec:
      containers:
        - name: main
          image: agent:1
