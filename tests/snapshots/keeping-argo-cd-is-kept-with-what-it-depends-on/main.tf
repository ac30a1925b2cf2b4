resource "helm_release" "argo" {
  name       = "argo"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "argo-cd"
  version    = "1.0.0"
  depends_on = [kubernetes_manifest.it]
}
resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = 1 }
  }

}
resource "helm_release" "other" {
  name       = "other"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "other"
  version    = "1.0.0"

}
