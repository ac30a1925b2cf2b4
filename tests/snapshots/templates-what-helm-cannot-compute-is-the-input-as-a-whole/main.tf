resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = try(md5(aws_iam_role.a.arn), "none") }
  }

}
resource "aws_iam_role" "a" {}
