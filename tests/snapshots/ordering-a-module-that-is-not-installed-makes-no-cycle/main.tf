resource "kubernetes_manifest" "a" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "a", namespace = "web" }

  }
  depends_on = [module.m.role]
}
resource "kubernetes_manifest" "b" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "b", namespace = "web" }

  }
  depends_on = [kubernetes_manifest.a]
}
module "m" {
  source = "a/b/c"
  x      = kubernetes_manifest.b.manifest
}
