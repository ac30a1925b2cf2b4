resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = kubernetes_manifest.b.object.metadata.uid }
  }

}
resource "kubernetes_manifest" "b" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "b", namespace = "web" }

  }

}
