# No event retries a pod that another's anti-affinity kept away when that pod goes. Any change of taints does.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  steps:
    - do: run guest --image=app:1 --labels=app=guest
    - do: delete pod hermit
    - do: taint nodes node-1 any=thing:PreferNoSchedule
---
apiVersion: v1
kind: Pod
metadata: {name: hermit}
spec:
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: guest}}}
  containers: [{name: main, image: 'app:1'}]
