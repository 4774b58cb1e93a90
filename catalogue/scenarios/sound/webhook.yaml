# A webhook on every write outside its own namespace. While it is down, the other workloads only have to wait.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: policy
  namespace: policy
spec:
  selector:
    matchLabels: { app: policy }
  template:
    metadata:
      labels: { app: policy }
    spec:
      containers:
        - name: main
          image: policy:1
---
apiVersion: v1
kind: Service
metadata:
  name: policy
  namespace: policy
spec:
  selector: { app: policy }
  ports: [{ port: 443, targetPort: 8443 }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: policy
webhooks:
  - name: pods.policy.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: { namespace: policy, name: policy }
    rules:
      - apiGroups: ['*']
        apiVersions: [v1]
        operations: ['*']
        resources: ['*/*']
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        - { key: kubernetes.io/metadata.name, operator: NotIn, values: [policy] }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      containers:
        - name: main
          image: web:1
