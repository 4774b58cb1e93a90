# Someone lifts the finalizer of a finished pod and deletes it, while the controller has yet to count it.
apiVersion: kubeweave/v1
kind: Scenario
spec:
  nodes: 1
  faults: none
  steps:
    - do: 'patch pod task-1 --type=merge -p ''{"metadata":{"finalizers":null}}'''
    - do: delete pod task-1
---
apiVersion: batch/v1
kind: Job
metadata: { name: task, uid: job-1 }
spec:
  completions: 2
  manualSelector: true
  selector:
    matchLabels: { app: task }
  template:
    metadata:
      labels: { app: task }
    spec:
      restartPolicy: Never
      containers: [{ name: main, image: 'task:1' }]
---
apiVersion: v1
kind: Pod
metadata:
  name: task-1
  uid: pod-1
  labels: { app: task }
  finalizers: [batch.kubernetes.io/job-tracking]
  ownerReferences: [{ apiVersion: batch/v1, kind: Job, name: task, uid: job-1, controller: true }]
spec:
  nodeName: node-1
  restartPolicy: Never
  containers: [{ name: main, image: 'task:1' }]
status: { phase: Succeeded }
