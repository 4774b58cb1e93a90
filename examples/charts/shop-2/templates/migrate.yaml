apiVersion: v1
kind: ServiceAccount
metadata:
  name: migrate
  {{- if .Values.migrate.accountIsHook }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: '-1'
  {{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  template:
    spec:
      serviceAccountName: migrate
      restartPolicy: Never
      containers:
        - name: main
          image: {{ .Values.image }}
