resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = var.a }
  }

}
resource "kubernetes_manifest" "kept" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "kept", namespace = "web" }
    data       = { a = md5(var.a), b = md5(each.key) }
  }
  for_each = var.b
}
variable "a" { default = "x" }
variable "b" { type = set(string) }
