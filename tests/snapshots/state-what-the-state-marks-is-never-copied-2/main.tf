resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = each.key, namespace = "web" }
    data       = { key = 1 }
  }
  for_each = toset(data.aws_zones.a.ids)
}
resource "kubernetes_manifest" "b" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "b", namespace = "web" }
    data       = { a = aws_iam_role.a.arn }
  }

}
resource "aws_iam_role" "a" {}
data "aws_zones" "a" {}
