resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = each.key, namespace = "web" }
    data       = { key = each.value }
  }
  for_each = toset(module.far.names)
}
module "far" { source = "a/b/c" }
