resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }

  }
  for_each = var.users
}
variable "users" { type = map(any) }
