variable "name" {}
resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "${var.name}-${count.index}", namespace = "web" }

  }
  count = 2
}
