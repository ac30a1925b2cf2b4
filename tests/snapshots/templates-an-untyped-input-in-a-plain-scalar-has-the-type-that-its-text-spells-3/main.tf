resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Thing"
    metadata   = { name = "it", namespace = "web" }
    spec       = local.p == 5
  }

}
resource "x_y" "z" {}
locals { p = yamldecode("p: ${x_y.z.p}").p }
