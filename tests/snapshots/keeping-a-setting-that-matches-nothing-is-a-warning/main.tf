resource "kubernetes_manifest" "database" {
  
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "database", namespace = "web" }
    data       = { a = "b" }
  }
}

variable "token" {
  default = "none"
}
