---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: live-search
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "100"
spec:
  project: default
  source:
    repoURL: {{ .Values.tf2argo.repoURL | quote }}
    targetRevision: {{ .Values.tf2argo.revision | quote }}
    path: examples/terragrunt/gitops/roots/live-search/charts/live-search
    helm:
      releaseName: live-search
      values: |
        inputs: {{ pick .Values.inputs "role" | toJson }}
  destination:
    server: https://kubernetes.default.svc
    namespace: default
  syncPolicy:
    {{- include "tf2argo.syncPolicy" . | nindent 4 }}
