resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = each.key, namespace = "web" }
    data       = { a = each.value }
  }
  for_each = { for team, role in aws_iam_role.a : team => role.arn }
}
resource "aws_iam_role" "a" { for_each = var.teams }
variable "teams" {
  type    = set(string)
  default = ["x", "y"]
}
