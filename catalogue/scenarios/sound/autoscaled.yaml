# An autoscaler follows a load up and down, while a budget and a careful rollout keep one pod serving.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  steps:
    - do: load deploy/web 400m
    - do: wait 40s
    - do: load deploy/web 50m
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: {kubeweave/min-available: '1'}
spec:
  selector: {matchLabels: {app: web}}
  strategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 4
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
