resource "helm_release" "a" {
  name       = "a"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "web"
  version    = "2.x"

}
variable "v" {
  type    = string
  default = "~> 2"
}
