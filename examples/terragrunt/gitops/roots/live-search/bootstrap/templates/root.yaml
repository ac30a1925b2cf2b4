---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: live-search-root
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    targetRevision: main
    path: examples/terragrunt/gitops/roots/live-search/apps
    helm:
      releaseName: live-search
      values: |
        inputs: {{ pick .Values.inputs "role" | toJson }}
        tf2argo:
          automated: {{ .Values.tf2argo.automated }}
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated:
      prune: false
      selfHeal: true
    retry:
      limit: -1
      refresh: true
      backoff:
        duration: 5s
        factor: 2
        maxDuration: 30s
