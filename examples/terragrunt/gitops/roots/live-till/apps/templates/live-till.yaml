---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: live-till
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "100"
spec:
  project: default
  source:
    repoURL: {{ .Values.tf2argo.repoURL | quote }}
    targetRevision: {{ .Values.tf2argo.revision | quote }}
    path: examples/terragrunt/gitops/roots/live-till/charts/live-till
    helm:
      releaseName: live-till
      values: |
        inputs: {{ pick .Values.inputs "role" | toJson }}
  destination:
    server: https://kubernetes.default.svc
    namespace: default
  syncPolicy:
    {{- include "tf2argo.syncPolicy" . | nindent 4 }}
