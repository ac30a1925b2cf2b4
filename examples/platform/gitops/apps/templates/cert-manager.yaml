# helm_release.cert_manager in certificates.tf
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: cert-manager
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "1"
    {{- if .Values.tf2argo.automated }}
    tf2argo/gate: "true"
    {{- end }}
spec:
  project: default
  sources:
    - repoURL: https://charts.jetstack.io
      chart: cert-manager
      targetRevision: v1.18.2
      helm:
        releaseName: cert-manager
        valueFiles:
          - $values/examples/platform/gitops/releases/cert-manager/01-cert-manager.yaml
        values: |
          global:
            commonLabels:
              environment: {{ .Values.environment | quote }}
    - repoURL: {{ .Values.tf2argo.repoURL | quote }}
      targetRevision: {{ .Values.tf2argo.revision | quote }}
      ref: values
  destination:
    server: https://kubernetes.default.svc
    namespace: cert-manager
  syncPolicy:
    {{- include "tf2argo.syncPolicy" . | nindent 4 }}
