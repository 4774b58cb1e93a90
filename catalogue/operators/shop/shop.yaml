apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: shops.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Shop, plural: shops }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [version, replicas, plan]
              properties:
                version: { type: string, pattern: '^v[0-9]$' }
                replicas: { type: integer, minimum: 0, maximum: 2 }
                plan: { type: string, enum: [small, large] }
                banner: { type: string }
                public: { type: boolean, default: false }
            status: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: v1
kind: Namespace
metadata: { name: registry }
---
apiVersion: example.com/v1
kind: Shop
metadata: { name: books }
spec: { version: v1, replicas: 1, plan: small, banner: Sale, public: true }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: shop-operator }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: shop-operator }
rules:
  - { apiGroups: [example.com], resources: [shops], verbs: [get, list, watch, patch] }
  - { apiGroups: [example.com], resources: [shops/status], verbs: [patch] }
  - { apiGroups: [''], resources: [configmaps, secrets, services], verbs: [list, watch, create, patch, delete] }
  - { apiGroups: [apps], resources: [deployments], verbs: [list, watch, create, patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: shop-operator }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: shop-operator }
subjects: [{ kind: ServiceAccount, name: shop-operator, namespace: default }]
