resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }

  }
  for_each = toset([for it in ["a"] : it if var.cloud == "gcp"])
}
variable "cloud" { type = string }
