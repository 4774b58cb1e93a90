apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: websites.example.com
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Website, plural: websites, shortNames: [site] }
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: { specReplicasPath: .spec.replicas, statusReplicasPath: .status.readyReplicas }
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [page]
              properties:
                page: { type: string }
                image: { type: string, default: 'nginx:1.27' }
                replicas: { type: integer, default: 1, minimum: 0, maximum: 10 }
            status:
              type: object
              properties:
                observedGeneration: { type: integer }
                readyReplicas: { type: integer }
                url: { type: string }
