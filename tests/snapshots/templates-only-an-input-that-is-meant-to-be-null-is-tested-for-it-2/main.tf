resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = try(aws_iam_role.a.arn, null) }
  }

}
resource "aws_iam_role" "a" {}
