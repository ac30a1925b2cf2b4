resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = "a:${var.pw}" }
  }

}
variable "pw" {
  sensitive = true
  default   = "hunter2"
}
resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "v1"
    kind       = "Namespace"
    metadata   = { name = "web" }

  }

}
resource "kubernetes_manifest" "other" {
  manifest = {
    apiVersion = "v1"
    kind       = "Namespace"
    metadata   = { name = "other" }

  }

}
