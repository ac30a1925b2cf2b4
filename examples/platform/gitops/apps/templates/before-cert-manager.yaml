---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: before-cert-manager
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "0"
    {{- if .Values.tf2argo.automated }}
    tf2argo/gate: "true"
    {{- end }}
spec:
  project: default
  source:
    repoURL: {{ .Values.tf2argo.repoURL | quote }}
    targetRevision: {{ .Values.tf2argo.revision | quote }}
    path: examples/platform/gitops/charts/before-cert-manager
    helm:
      releaseName: before-cert-manager
  destination:
    server: https://kubernetes.default.svc
    namespace: default
  syncPolicy:
    {{- include "tf2argo.syncPolicy" . | nindent 4 }}
