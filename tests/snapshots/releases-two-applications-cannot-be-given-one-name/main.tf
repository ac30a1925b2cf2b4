resource "helm_release" "web" {
  for_each   = toset(["a", "b"])
  name       = each.key
  repository = "https://charts.example.com"
  chart      = "web"
  version    = "1.0.0"
}
