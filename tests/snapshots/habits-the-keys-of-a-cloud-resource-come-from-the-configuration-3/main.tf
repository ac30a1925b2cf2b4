resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = each.key, namespace = "web" }
    data       = { a = aws_iam_role.a[each.key].arn }
  }
  for_each = toset(keys(aws_iam_role.a))
}
resource "aws_iam_role" "a" { for_each = var.teams }
variable "teams" {
  type    = set(string)
  default = ["x", "y"]
}
