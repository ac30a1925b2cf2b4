module "m" { source = "./m" }
resource "kubernetes_manifest" "own" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "own", namespace = "web" }

  }

}
