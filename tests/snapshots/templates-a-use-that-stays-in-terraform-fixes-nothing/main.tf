resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = var.a }
  }

}
variable "a" { default = "x" }
resource "aws_vpc" "a" { name = md5(var.a) }
