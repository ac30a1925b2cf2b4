resource "kubernetes_manifest" "own" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "own", namespace = "web", annotations = { "argocd.argoproj.io/sync-wave" = "7" } }

  }

}
resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "v1"
    kind       = "Namespace"
    metadata   = { name = "web" }

  }

}
resource "kubernetes_manifest" "next" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "next", namespace = "web" }

  }
  depends_on = [kubernetes_manifest.own]
}
