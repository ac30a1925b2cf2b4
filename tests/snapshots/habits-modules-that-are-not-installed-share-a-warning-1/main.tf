resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = 1 }
  }

}
module "a" { source = "x/y/z" }
module "b" { source = "x/y/z" }
