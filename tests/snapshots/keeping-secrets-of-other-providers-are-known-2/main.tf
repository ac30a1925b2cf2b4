resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = tls_private_key.a.private_key_pem }
  }

}
resource "random_password" "a" {}
resource "tls_private_key" "a" {}
data "aws_ssm_parameter" "a" {}
