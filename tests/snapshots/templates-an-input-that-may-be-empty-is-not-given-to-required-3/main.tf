resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = coalesce(x_y.z.note, "a") }
  }

}
resource "x_y" "z" {}
