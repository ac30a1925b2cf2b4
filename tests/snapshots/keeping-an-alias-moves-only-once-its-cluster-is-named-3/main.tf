provider "kubernetes" { host = "a" }
provider "kubernetes" {
  alias = "east"
  host  = "b"
}
resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = 1 }
  }

}
resource "kubernetes_manifest" "far" {
  provider = kubernetes.east
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = 2 }
  }

}
