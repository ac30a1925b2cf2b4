resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = random_password.a.result }
  }

}
resource "random_password" "a" {}
resource "tls_private_key" "a" {}
data "aws_ssm_parameter" "a" {}
