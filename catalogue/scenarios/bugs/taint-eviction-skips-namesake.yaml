# The pod may stay for two seconds. It is evicted, and then applied again.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  faults: none
  properties: [untolerated-pods-leave]
  steps:
    - do: settle
    - then:
        apiVersion: v1
        kind: Pod
        metadata:
          name: db
        spec:
          nodeName: node-1
          terminationGracePeriodSeconds: 0
          tolerations: [{ key: maintenance, operator: Exists, effect: NoExecute, tolerationSeconds: 2 }]
          containers:
            - name: main
              image: app:1
---
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: { kubernetes.io/hostname: node-1 }
spec:
  taints: [{ key: maintenance, effect: NoExecute }]
status:
  allocatable: { cpu: '1', memory: 4Gi, pods: '110' }
  conditions: [{ type: Ready, status: 'True' }]
---
apiVersion: v1
kind: Pod
metadata:
  name: db
spec:
  nodeName: node-1
  terminationGracePeriodSeconds: 0
  tolerations: [{ key: maintenance, operator: Exists, effect: NoExecute, tolerationSeconds: 2 }]
  containers:
    - name: main
      image: app:1
