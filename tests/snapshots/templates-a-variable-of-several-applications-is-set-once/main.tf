resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = var.a }
  }

}
resource "helm_release" "r" {
  name       = "r"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "r"
  version    = "1.0.0"
  values     = [yamlencode({ a = var.a })]
}
variable "a" { default = "x" }
