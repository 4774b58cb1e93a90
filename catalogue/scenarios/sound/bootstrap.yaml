# One bootstrap token expires and another is revoked, and someone tampers with a node's cache lifetime.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  set: { controllers: '*,bootstrapsigner,tokencleaner' }
  steps:
    - do: delete secret bootstrap-token-bbbbbb -n kube-system
    - do: annotate node node-1 node.alpha.kubernetes.io/ttl-
---
apiVersion: v1
kind: ConfigMap
metadata: { name: cluster-info, namespace: kube-public }
data: { kubeconfig: 'kind: Config' }
---
apiVersion: v1
kind: Secret
metadata: { name: bootstrap-token-aaaaaa, namespace: kube-system }
type: bootstrap.kubernetes.io/token
stringData:
  token-id: aaaaaa
  token-secret: '0000000000000000'
  usage-bootstrap-signing: 'true'
  expiration: '2026-01-01T01:00:00Z'
---
apiVersion: v1
kind: Secret
metadata: { name: bootstrap-token-bbbbbb, namespace: kube-system }
type: bootstrap.kubernetes.io/token
stringData:
  token-id: bbbbbb
  token-secret: '0000000000000000'
  usage-bootstrap-signing: 'true'
---
apiVersion: v1
kind: Secret
metadata: { name: bootstrap-token-cccccc, namespace: kube-system }
type: bootstrap.kubernetes.io/token
stringData:
  token-id: cccccc
  token-secret: '0000000000000000'
  usage-bootstrap-signing: 'true'
---
apiVersion: v1
kind: Pod
metadata: { name: web }
spec:
  containers: [{ name: main, image: 'web:1' }]
