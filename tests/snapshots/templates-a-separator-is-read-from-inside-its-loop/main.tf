resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = "${join(var.by, [for x in var.all : upper(x)])}\n" }
  }

}
variable "by" { default = "-" }
variable "all" {
  type    = list(string)
  default = []
}
