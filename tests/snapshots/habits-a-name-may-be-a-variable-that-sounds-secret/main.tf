resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = var.credentials, namespace = "web" }
    data       = { key = 1 }
  }

}
variable "credentials" { type = string }
