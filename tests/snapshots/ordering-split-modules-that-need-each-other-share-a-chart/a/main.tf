resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "v1"
    kind       = "Namespace"
    metadata   = { name = "web" }

  }

}
resource "kubernetes_manifest" "custom" {
  manifest = {
    apiVersion = "a.io/v1"
    kind       = "A"
    metadata   = { name = "custom", namespace = "web" }
    spec       = {}
  }

}
