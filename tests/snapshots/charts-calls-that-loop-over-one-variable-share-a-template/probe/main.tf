variable "name" {}
variable "zones" {}

resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Probe"
    metadata   = { name = var.name, namespace = "default" }
    spec       = { targets = [for zone in var.zones : { host = "${zone}.example.com" }] }
  }
}
