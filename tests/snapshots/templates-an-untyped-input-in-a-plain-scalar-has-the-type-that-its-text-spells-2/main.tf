resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Thing"
    metadata   = { name = "it", namespace = "web" }
    spec       = "a-${local.p}"
  }

}
resource "x_y" "z" {}
locals { p = yamldecode("p: ${x_y.z.p}").p }
