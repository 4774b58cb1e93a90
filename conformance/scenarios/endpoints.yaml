# Named ports, a headless Service that publishes unready pods, a pod that is slow to go, and a change of selector.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 2
  steps:
    - do: annotate pod slow kubeweave/run=forever --overwrite
    - do: poweroff node-2
    - do: delete pod leaving --wait=false
    - do: label pod plain app=other --overwrite
    - do: label service web tier=front
    - do: patch service web -p '{"spec":{"selector":{"app":"none"}}}'
    - do: delete service peers
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app: web}
  ports: [{name: http, port: 80, targetPort: http}, {name: metrics, port: 9090}]
---
apiVersion: v1
kind: Service
metadata: {name: named}
spec:
  selector: {app: web}
  ports: [{port: 80, targetPort: http}]
---
apiVersion: v1
kind: Service
metadata: {name: peers}
spec: {clusterIP: None, publishNotReadyAddresses: true, selector: {app: web}}
---
apiVersion: v1
kind: Service
metadata: {name: by-hand}
spec:
  ports: [{port: 80}]
---
apiVersion: v1
kind: Pod
metadata: {name: plain, labels: {app: web}}
spec:
  nodeName: node-1
  hostname: first
  subdomain: peers
  containers: [{name: main, image: 'app:1'}]
---
apiVersion: v1
kind: Pod
metadata: {name: slow, labels: {app: web}, annotations: {kubeweave/run: never-ready}}
spec:
  nodeName: node-1
  containers: [{name: main, image: 'app:1', ports: [{name: http, containerPort: 8080}]}]
---
apiVersion: v1
kind: Pod
metadata: {name: leaving, labels: {app: web}}
spec:
  nodeName: node-2
  containers: [{name: main, image: 'app:1', ports: [{name: http, containerPort: 8081}]}]
