# `kubectl apply -f` this file to start everything.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: live-base-root
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    targetRevision: main
    path: examples/terragrunt/gitops/roots/live-base/apps
    helm:
      releaseName: live-base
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
