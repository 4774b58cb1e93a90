# An agent that "must run anywhere", so it tolerates every taint. Can that go wrong?
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
spec:
  replicas: 1
  selector:
    matchLabels:
      app: agent
  template:
    metadata:
      labels:
        app: agent
    spec:
      tolerations:
        - operator: Exists # Remove this toleration, and the check passes.
      containers:
        - name: agent
          image: example.com/agent:1.4
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
