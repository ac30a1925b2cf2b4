resource "kubernetes_manifest" "first" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "first", namespace = "web" }

  }

}
