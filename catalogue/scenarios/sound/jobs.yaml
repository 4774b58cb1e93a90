# One Job that succeeds, one that is indexed, and one that runs out of retries.
apiVersion: batch/v1
kind: Job
metadata:
  name: import
spec:
  completions: 3
  parallelism: 2
  ttlSecondsAfterFinished: 60
  template:
    metadata:
      annotations: { kubeweave/run-seconds: '20' }
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: app:1
---
apiVersion: batch/v1
kind: Job
metadata:
  name: shards
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  backoffLimitPerIndex: 1
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget }]
  template:
    metadata:
      annotations: { kubeweave/run-seconds: '5' }
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: app:1
---
apiVersion: batch/v1
kind: Job
metadata:
  name: doomed
spec:
  backoffLimit: 2
  template:
    metadata:
      annotations: { kubeweave/run: fail }
    spec:
      restartPolicy: OnFailure
      containers:
        - name: main
          image: app:1
