resource "helm_release" "cd" {
  name       = "cd"
  repository = "https://argoproj.github.io/argo-helm"
  chart      = "argo-cd"
  version    = "7.8.2"
  namespace  = "delivery"
  values     = [yamlencode({ configs = { cm = { "resource.customizations.health.argoproj.io_Application" = "return {}" } } })]
}

resource "kubernetes_manifest" "project" {
  manifest = {
    apiVersion = "argoproj.io/v1alpha1"
    kind       = "AppProject"
    metadata   = { name = "platform", namespace = "delivery" }
    spec       = { sourceRepos = ["*"] }
  }
}

resource "kubernetes_config_map_v1" "it" {
  metadata { name = "it" }
}
