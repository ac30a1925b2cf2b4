resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "it", namespace = "web" }
    stringData = { key = "hunter2" }
  }

}
