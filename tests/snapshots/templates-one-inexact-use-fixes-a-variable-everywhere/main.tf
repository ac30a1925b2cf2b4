resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = md5(var.a) }
  }

}
resource "kubernetes_manifest" "other" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "other", namespace = "web" }
    data       = { a = var.a, b = var.b }
  }

}
variable "a" { default = "x" }
variable "b" { default = "z" }
