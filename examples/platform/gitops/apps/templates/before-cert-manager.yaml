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
      valueFiles:
        - {{ printf "values-%s.yaml" .Values.tf2argo.environment | quote }}
  destination:
    server: https://kubernetes.default.svc
    namespace: default
  syncPolicy:
    {{- if .Values.tf2argo.automated }}
    automated:
      prune: false
      selfHeal: true
    {{- end }}
    retry:
      limit: -1
      refresh: true
      backoff:
        duration: 5s
        factor: 2
        maxDuration: 30s
