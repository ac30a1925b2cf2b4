resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = "${kubernetes_service.a.id}:${kubernetes_service.a.spec.0.port.0.port}" }
  }

}
resource "kubernetes_service" "a" {
  metadata { name = "db" }
  spec {
    port { port = 5432 }
  }
}
