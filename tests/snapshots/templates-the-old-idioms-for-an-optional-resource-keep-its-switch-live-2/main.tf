resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = element(concat(kubernetes_namespace.n.*.id, [""]), 0) }
  }

}
resource "kubernetes_namespace" "n" {
  count = var.on ? 1 : 0
  metadata { name = var.name }
}
variable "on" { default = true }
variable "name" { default = "a" }
