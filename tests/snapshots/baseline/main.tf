resource "kubernetes_manifest" "baseline" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "baseline", namespace = "web" }
  }
}
