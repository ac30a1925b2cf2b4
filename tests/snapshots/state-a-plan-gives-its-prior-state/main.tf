resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = each.key, namespace = "web" }
    data       = { key = 1 }
  }
  for_each = data.aws_zones.a.ids
}
resource "aws_iam_role" "a" {}
data "aws_zones" "a" {}
