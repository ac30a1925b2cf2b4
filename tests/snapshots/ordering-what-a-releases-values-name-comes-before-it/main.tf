resource "kubernetes_manifest" "data" {
  manifest = {
    apiVersion = "v1"
    kind       = "PersistentVolumeClaim"
    metadata   = { name = "data", namespace = "web" }

  }

}
resource "helm_release" "db" {
  name       = "db"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "db"
  version    = "1.0.0"
  values     = ["existingClaim: data"]
}
