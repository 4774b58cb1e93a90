# Each Job outlasts the minute, so they overlap, but never more than two.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
spec:
  schedule: '* * * * *'
  successfulJobsHistoryLimit: 1
  jobTemplate:
    spec:
      template:
        metadata:
          annotations: { kubeweave/run-seconds: '90' }
        spec:
          restartPolicy: Never
          containers:
            - name: main
              image: app:1
              resources: { requests: { cpu: 100m } }
