# Pods are busy while they start, which the autoscaler waits out; a descheduler evens them out under a budget.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: {kubeweave/min-available: '1'}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      annotations: {kubeweave/startup-usage: cpu=400m, kubeweave/usage: cpu=80m}
    spec:
      containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 6
  behavior: {scaleUp: {stabilizationWindowSeconds: 120}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
---
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: main
    pluginConfig: [{name: DefaultEvictor, args: {nodeFit: true}}, {name: RemoveDuplicates}]
    plugins: {balance: {enabled: [RemoveDuplicates]}}
