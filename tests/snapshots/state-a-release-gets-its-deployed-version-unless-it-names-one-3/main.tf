resource "helm_release" "a" {
  name       = "a"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "web"
  version    = var.v

}
variable "v" {
  type    = string
  default = "~> 2"
}
