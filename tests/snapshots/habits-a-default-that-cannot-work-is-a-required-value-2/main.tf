resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = "${length(var.more)}${1 + "a"}" }
  }

}
variable "host" {
  type    = string
  default = null
}
variable "more" { default = [] }
