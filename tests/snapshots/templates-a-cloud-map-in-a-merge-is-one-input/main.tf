resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = merge({ a = "b" }, aws_iam_role.a.tags)
  }

}
resource "aws_iam_role" "a" {}
