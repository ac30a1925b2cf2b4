resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = jsonencode(module.m.both) }
  }

}
module "m" {
  source = "./m"
  a      = null
  b      = null
}
