resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { a = file("missing") }
  }
  count = var.on ? 1 : 0
}
variable "on" { default = false }
