# The root Application of each root.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: live-base-root
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "1"
    tf2argo/gate: "true"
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
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: live-cart-root
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    tf2argo/gate: "true"
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    targetRevision: main
    path: examples/terragrunt/gitops/roots/live-cart/apps
    helm:
      releaseName: live-cart
      valueFiles:
        - inputs.yaml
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
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: live-search-root
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    tf2argo/gate: "true"
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    targetRevision: main
    path: examples/terragrunt/gitops/roots/live-search/apps
    helm:
      releaseName: live-search
      valueFiles:
        - inputs.yaml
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
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: live-till-root
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    tf2argo/gate: "true"
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    targetRevision: main
    path: examples/terragrunt/gitops/roots/live-till/apps
    helm:
      releaseName: live-till
      valueFiles:
        - inputs.yaml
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
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: live-policies-root
  namespace: argocd
  annotations:
    argocd.argoproj.io/sync-wave: "3"
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    targetRevision: main
    path: examples/terragrunt/gitops/roots/live-policies/apps
    helm:
      releaseName: live-policies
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
