# `kubectl apply -f` this file to start the roots in apps/roots.yaml.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: store-roots
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    targetRevision: main
    path: examples/terragrunt/gitops/apps
  destination:
    server: https://kubernetes.default.svc
    namespace: argocd
  syncPolicy:
    automated:
      prune: false
      selfHeal: true
    retry:
      limit: -1
      backoff:
        duration: 5s
        factor: 2
        maxDuration: 30s
