---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: platform-root
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform.git
    targetRevision: main
    path: examples/platform/gitops/apps
    helm:
      releaseName: platform
      valueFiles:
        - {{ printf "values-%s.yaml" (required "tf2argo.environment is required" .Values.tf2argo.environment) | quote }}
      values: |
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
