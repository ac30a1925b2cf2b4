---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: quickstart
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "100"
spec:
  project: default
  source:
    repoURL: {{ .Values.tf2argo.repoURL | quote }}
    targetRevision: {{ .Values.tf2argo.revision | quote }}
    path: examples/quickstart/gitops/charts/quickstart
    helm:
      releaseName: quickstart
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
