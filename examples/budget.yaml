# A budget for web.yaml that asks for all of its replicas. Can a node ever be drained?
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
spec:
  minAvailable: 3
  selector:
    matchLabels: { app: web }
