# With no metrics server, autoscalers still enforce their ranges, and their conditions say what stops them.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  set: {metrics-server: false, horizontal-pod-autoscaler-sync-period: 1s}
  steps:
    - do: scale deploy/web --replicas=4
    - do: scale deploy/web --replicas=0
    - do: scale deploy/web --replicas=1
    - do: autoscale deploy/web --name=rival --min=2 --max=3
    - do: delete hpa rival
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 100m}}}]
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 3
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: lost}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: nothing}
  maxReplicas: 3
