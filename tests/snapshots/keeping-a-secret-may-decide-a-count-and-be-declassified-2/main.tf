resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = nonsensitive(var.pw) }
  }

}
variable "pw" {
  sensitive = true
  default   = "hunter2"
}
