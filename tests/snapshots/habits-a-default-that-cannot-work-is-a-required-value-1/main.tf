resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = "${var.host}/${length(var.more)}" }
  }

}
variable "host" {
  type    = string
  default = null
}
variable "more" { default = [] }
