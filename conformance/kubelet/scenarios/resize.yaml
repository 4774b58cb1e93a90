# A pod that grows in place takes its new room from a later one.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  steps:
    - do: wait 15s
    - do: "patch pod grows --subresource resize -p '{\"spec\":{\"containers\":[{\"name\":\"main\",\"resources\":{\"requests\":{\"cpu\":\"2\"}}}]}}'"
    - do: wait 10s
    - then:
        apiVersion: v1
        kind: Pod
        metadata:
          name: later
        spec:
          nodeName: node-1
          containers:
            - name: main
              image: example.com/app:1
              resources: { requests: { cpu: '1' } }
    - do: wait 15s
---
apiVersion: v1
kind: Node
metadata: { name: node-1 }
status:
  allocatable: { cpu: '2', memory: 4Gi, ephemeral-storage: 1Gi, pods: '110' }
---
apiVersion: v1
kind: Pod
metadata:
  name: grows
spec:
  nodeName: node-1
  containers:
    - name: main
      image: example.com/app:1
      resources: { requests: { cpu: '1' } }
