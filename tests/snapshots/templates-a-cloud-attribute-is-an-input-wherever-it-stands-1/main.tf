resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = "is ${aws_iam_role.a.arn}/x" }
  }

}
resource "aws_iam_role" "a" {}
