# A rollout that waits for a single-attach volume until its old pod goes, beside a shared volume, an attach limit and a late default class.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  set: {pvclaimbinder-sync-period: 1s, assume-missing: 'false'}
  steps:
    - do: annotate sc disks storageclass.kubernetes.io/is-default-class=true
    - do: cordon node-2
    - do: patch deploy/web -p '{"spec":{"template":{"spec":{"nodeSelector":{"kubernetes.io/hostname":"node-2"},"tolerations":[{"operator":"Exists"}]}}}}'
    - do: patch deploy/web -p '{"spec":{"strategy":{"rollingUpdate":{"maxUnavailable":1}}}}'
    - do: delete pod reader-1
---
apiVersion: v1
kind: Node
metadata:
  name: node-1
  labels: {kubernetes.io/hostname: node-1, topology.kubernetes.io/zone: a}
status:
  allocatable: {cpu: '4', memory: 8Gi, pods: '110'}
  conditions: [{type: Ready, status: 'True'}]
---
apiVersion: v1
kind: Node
metadata:
  name: node-2
  labels: {kubernetes.io/hostname: node-2, topology.kubernetes.io/zone: b}
status:
  allocatable: {cpu: '4', memory: 8Gi, pods: '110'}
  conditions: [{type: Ready, status: 'True'}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: disks}
provisioner: disk.example.com
parameters: {replication-type: regional} # Its disks reach both zones.
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: node-1}
spec:
  drivers: [{name: disk.example.com, nodeID: node-1, allocatable: {count: 2}}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  storageClassName: disks
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: shared}
spec:
  storageClassName: disks
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: classless}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector: {kubernetes.io/hostname: node-1}
      containers: [{name: main, image: 'app:1'}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: Pod
metadata: {name: reader-1}
spec:
  containers: [{name: main, image: 'app:1'}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: shared}}]
  nodeSelector: {kubernetes.io/hostname: node-1}
---
apiVersion: v1
kind: Pod
metadata: {name: reader-2}
spec:
  containers: [{name: main, image: 'app:1'}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: shared}}]
  nodeSelector: {kubernetes.io/hostname: node-2}
---
apiVersion: v1
kind: Pod
metadata: {name: third}
spec:
  containers: [{name: main, image: 'app:1'}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: classless}}]
  nodeSelector: {kubernetes.io/hostname: node-1}
