# For pod.mjs.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: { name: labels }
webhooks:
  - name: labels.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: { service: { name: webhook, namespace: system, path: /mutate } }
    rules: [{ apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps] }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: controller, namespace: system }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit }
subjects: [{ kind: ServiceAccount, name: controller, namespace: system }]
