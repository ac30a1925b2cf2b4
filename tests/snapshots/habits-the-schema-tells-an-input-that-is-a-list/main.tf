resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "a.io/v1"
    kind       = "A"
    metadata   = { name = "it", namespace = "web" }
    spec       = { a = flatten(aws_vpc.a.zones) }
  }

}
resource "aws_vpc" "a" {}
