resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = upper(kubernetes_secret.s.data.a) }
  }

}
resource "kubernetes_secret" "s" {
  metadata { name = "s" }
  data = { a = "hunter2" }
}
