# Tokens that may sign do, until they are deleted, and one that has expired is cleaned away.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  nodeSize: cpu=4,memory=8Gi
  set: { controllers: '*,bootstrapsigner,tokencleaner' }
  steps:
    - do: delete secret bootstrap-token-bbbbbb -n kube-system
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
  expiration: '2020-01-01T00:00:00Z'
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
kind: Secret
metadata: { name: bootstrap-token-dddddd, namespace: kube-system }
type: bootstrap.kubernetes.io/token
stringData:
  token-id: dddddd
  token-secret: '0000000000000000'
  usage-bootstrap-signing: 'false'
