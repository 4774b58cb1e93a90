# The webhook leaves out its own namespace.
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
      - apiGroups: ['']
        apiVersions: [v1]
        operations: [CREATE]
        resources: [pods]
    namespaceSelector:
      matchExpressions:
        - { key: kubernetes.io/metadata.name, operator: NotIn, values: [policy] }
