{{- range list "pre-delete" "post-delete" "pre-upgrade" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ . }}
  annotations:
    helm.sh/hook: {{ . }}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: hook
          image: janitor:1
{{- end }}
