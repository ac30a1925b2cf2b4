resource "helm_release" "a" {
  name       = "a"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "web"
  version    = "1.0.0"

}
variable "v" {
  type    = string
  default = "~> 2"
}
