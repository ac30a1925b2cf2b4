resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = jsonencode(var.a) }
  }

}
variable "a" {
  type    = list(object({ b = optional(object({ c = optional(number, 3), d = optional(string) }), {}) }))
  default = [{}, { b = { c = null, d = 1 } }]
}
