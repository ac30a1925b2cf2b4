resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }

  }
  count = var.pw != "" ? 1 : 0
}
variable "pw" {
  sensitive = true
  default   = "hunter2"
}
