resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "v1"
    kind       = "Namespace"
    metadata   = { name = "web" }

  }

}
resource "helm_release" "certs" {
  name       = "certs"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "cert-manager"
  version    = "1.0.0"

}
resource "kubernetes_manifest" "issuer" {
  manifest = {
    apiVersion = "cert-manager.io/v1"
    kind       = "Issuer"
    metadata   = { name = "issuer", namespace = "web" }
    spec       = {}
  }

}
resource "helm_release" "app" {
  name       = "app"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "app"
  version    = "1.0.0"
  depends_on = [kubernetes_manifest.issuer]
}
resource "kubernetes_manifest" "rest" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "rest", namespace = "web" }

  }

}
