resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = var.a }
  }

}
variable "a" {
  default = 1
  validation {
    condition     = var.a > 1
    error_message = "Too small."
  }
}
