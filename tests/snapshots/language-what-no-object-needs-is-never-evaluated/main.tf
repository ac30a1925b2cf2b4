resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = "${module.m.good} ${terraform.workspace}" }
  }

}
locals { broken = file("missing") }
provider "kubernetes" { host = local.nowhere }
resource "aws_vpc" "a" { cidr_block = 1 + "x" }
variable "unused" {
  type    = number
  default = "x"
}
module "m" { source = "./m" }
