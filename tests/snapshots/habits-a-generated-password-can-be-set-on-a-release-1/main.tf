resource "helm_release" "a" {
  name       = "a"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "web"
  version    = "1.0.0"
  set        = [{ name = "auth.password", value = random_password.a.result }]
}
resource "random_password" "a" {}
