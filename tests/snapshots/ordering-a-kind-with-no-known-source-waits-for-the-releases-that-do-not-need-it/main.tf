resource "kubernetes_manifest" "custom" {
  manifest = {
    apiVersion = "a.io/v1"
    kind       = "A"
    metadata   = { name = "custom", namespace = "web" }
    spec       = {}
  }

}
resource "helm_release" "user" {
  name       = "user"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "user"
  version    = "1.0.0"
  depends_on = [kubernetes_manifest.custom]
}
resource "helm_release" "any" {
  name       = "any"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "any"
  version    = "1.0.0"

}
