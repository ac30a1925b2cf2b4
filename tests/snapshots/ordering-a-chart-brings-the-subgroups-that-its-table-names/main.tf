resource "helm_release" "base" {
  name       = "base"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "base"
  version    = "1.0.0"

}
resource "kubernetes_manifest" "route" {
  manifest = {
    apiVersion = "networking.istio.io/v1"
    kind       = "VirtualService"
    metadata   = { name = "route", namespace = "web" }
    spec       = {}
  }

}
