resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", annotations = { "a/b" = "c" }, namespace = "web" }

  }
  lifecycle { ignore_changes = [manifest.metadata.annotations] }
}
