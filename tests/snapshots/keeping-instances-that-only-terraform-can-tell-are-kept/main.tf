resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }

  }
  for_each = toset(data.aws_subnets.a.ids)
}
data "aws_subnets" "a" {}
