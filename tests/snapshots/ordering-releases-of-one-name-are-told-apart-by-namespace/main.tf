resource "helm_release" "a" {
  name       = "a"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "a"
  version    = "1.0.0"

}
resource "helm_release" "b" {
  name       = "a"
  namespace  = "db"
  repository = "https://charts.example.com"
  chart      = "a"
  version    = "1.0.0"

}
