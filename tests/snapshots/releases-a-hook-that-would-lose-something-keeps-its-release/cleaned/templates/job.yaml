apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-clean
  annotations:
    helm.sh/hook: pre-delete
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: run, image: "tools:1"}]
