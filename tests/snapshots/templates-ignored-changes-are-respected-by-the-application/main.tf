resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { a = "b" }
  }
  lifecycle { ignore_changes = [manifest.data.a] }
}
