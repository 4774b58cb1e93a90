# Volumes made by hand: matching, a reservation, protection, release, and a claim that loses its volume.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  set: {pvclaimbinder-sync-period: 1s, assume-missing: 'false'}
  steps:
    - do: delete pvc sized --wait=false
    - do: delete pv reserved --wait=false
    - do: delete pod user
    - do: delete pvc owner
    - do: delete pv labelled --wait=false
    - do: patch pv labelled --type=merge -p '{"metadata":{"finalizers":null}}'
    - do: patch pv large --type=merge -p '{"spec":{"claimRef":null}}'
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: small}
spec:
  storageClassName: manual
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  hostPath: {path: /nonexistent}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: large}
spec:
  storageClassName: manual
  capacity: {storage: 5Gi}
  accessModes: [ReadWriteOnce]
  hostPath: {path: /nonexistent}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: reserved}
spec:
  storageClassName: other
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  hostPath: {path: /nonexistent}
  claimRef: {namespace: default, name: owner}
  persistentVolumeReclaimPolicy: Delete
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: labelled, labels: {tier: cold}}
spec:
  storageClassName: manual
  capacity: {storage: 1Gi}
  accessModes: [ReadOnlyMany]
  hostPath: {path: /nonexistent}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: sized}
spec:
  storageClassName: manual
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 2Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: owner}
spec:
  storageClassName: named
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: choosy}
spec:
  storageClassName: manual
  accessModes: [ReadOnlyMany]
  resources: {requests: {storage: 1Gi}}
  selector: {matchLabels: {tier: cold}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: greedy}
spec:
  storageClassName: manual
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 9Gi}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: mistaken}
spec:
  storageClassName: manual
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 1Gi}}
  volumeName: small
---
apiVersion: v1
kind: Pod
metadata: {name: user}
spec:
  containers: [{name: main, image: 'app:1'}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: sized}}]
---
apiVersion: v1
kind: Pod
metadata: {name: waiting}
spec:
  containers: [{name: main, image: 'app:1'}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: greedy}}]
---
apiVersion: v1
kind: Pod
metadata: {name: orphan}
spec:
  containers: [{name: main, image: 'app:1'}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: missing}}]
