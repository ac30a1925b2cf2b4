resource "helm_release" "a" {
  name       = var.name
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "web"
  version    = "1.0.0"

}
variable "name" {
  type    = string
  default = ""
}
