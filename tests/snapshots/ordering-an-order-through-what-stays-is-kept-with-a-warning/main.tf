resource "kubernetes_manifest" "a" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "a", namespace = "web" }

  }

}
resource "kubernetes_manifest" "b" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "b", namespace = "web" }

  }
  depends_on = [local.wait]
}
resource "time_sleep" "s" { depends_on = [kubernetes_manifest.a] }
locals { wait = time_sleep.s }
