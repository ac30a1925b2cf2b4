# kubernetes_manifest.nightly in main.tf
---
apiVersion: example.com/v1
kind: Backup
metadata:
  name: nightly
  namespace: storage
  annotations:
    argocd.argoproj.io/sync-wave: "1"
spec:
  schedule: {{ .Values.schedule | quote }}
  keep: 14
