resource "kubernetes_manifest" "second" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "second", namespace = "web" }

  }

}
