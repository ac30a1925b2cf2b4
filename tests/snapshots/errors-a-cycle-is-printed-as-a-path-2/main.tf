resource "kubernetes_manifest" "a" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "a", namespace = "web" }

  }
  depends_on = [kubernetes_manifest.b]
}
resource "kubernetes_manifest" "b" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "b", namespace = "web" }

  }
  depends_on = [kubernetes_manifest.a]
}
