resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = kubernetes_secret.s.data.a }
  }

}
resource "kubernetes_secret" "s" {
  metadata { name = "s" }
  data = { a = var.pw }
  lifecycle { ignore_changes = [data] }
}
variable "pw" {
  sensitive = true
  default   = "hunter2"
}
