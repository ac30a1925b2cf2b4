---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: platform
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "100"
spec:
  project: default
  source:
    repoURL: {{ .Values.tf2argo.repoURL | quote }}
    targetRevision: {{ .Values.tf2argo.revision | quote }}
    path: examples/platform/gitops/charts/platform
    helm:
      releaseName: platform
      valueFiles:
        - {{ printf "values-%s.yaml" .Values.tf2argo.environment | quote }}
      values: |
        environment: {{ .Values.environment | toJson }}
  destination:
    server: https://kubernetes.default.svc
    namespace: default
  syncPolicy:
    {{- include "tf2argo.syncPolicy" . | nindent 4 }}
