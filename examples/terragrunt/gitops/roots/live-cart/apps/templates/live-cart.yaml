---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: live-cart
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "100"
    {{- if .Values.tf2argo.automated }}
    tf2argo/gate: "true"
    {{- end }}
spec:
  project: default
  source:
    repoURL: {{ .Values.tf2argo.repoURL | quote }}
    targetRevision: {{ .Values.tf2argo.revision | quote }}
    path: examples/terragrunt/gitops/roots/live-cart/charts/live-cart
    helm:
      releaseName: live-cart
      values: |
        inputs: {{ pick .Values.inputs "role" | toJson }}
  destination:
    server: https://kubernetes.default.svc
    namespace: default
  syncPolicy:
    {{- include "tf2argo.syncPolicy" . | nindent 4 }}
