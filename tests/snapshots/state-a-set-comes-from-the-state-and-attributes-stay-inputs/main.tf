resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = each.key, namespace = "web" }
    data       = { key = each.value }
  }
  for_each = merge({ for zone in data.aws_zones.a.ids : zone => aws_iam_role.a.arn })
}
resource "aws_iam_role" "a" {}
data "aws_zones" "a" {}
