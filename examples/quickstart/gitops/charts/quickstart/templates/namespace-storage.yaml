# kubernetes_namespace_v1.storage in main.tf
---
apiVersion: v1
kind: Namespace
metadata:
  name: storage
  annotations:
    argocd.argoproj.io/sync-wave: "0"
