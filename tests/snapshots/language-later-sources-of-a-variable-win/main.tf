resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = "${var.a} ${var.b} ${var.c} ${var.d}" }
  }

}
variable "a" {}
variable "b" {}
variable "c" {}
variable "d" {}
