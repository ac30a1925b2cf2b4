resource "kubernetes_manifest" "data" {
  manifest = {
    apiVersion = "v1"
    kind       = "PersistentVolumeClaim"
    metadata   = { name = "data", namespace = "web" }

  }

}
resource "kubernetes_manifest" "idle" {
  manifest = {
    apiVersion = "v1"
    kind       = "PersistentVolumeClaim"
    metadata   = { name = "idle", namespace = "web" }

  }

}
resource "kubernetes_manifest" "settings" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "settings", namespace = "web" }

  }
  depends_on = [kubernetes_manifest.web]
}
resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "v1"
    kind       = "Namespace"
    metadata   = { name = "web" }

  }

}
resource "kubernetes_manifest" "app" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "app", namespace = "web" }
    spec       = { selector = { matchLabels = { app = "app" } }, template = { metadata = { labels = { app = "app" } }, spec = { containers = [{ name = "a" }], volumes = [{ name = "a", persistentVolumeClaim = { claimName = "data" } }] } } }
  }
  depends_on = [kubernetes_manifest.data, kubernetes_manifest.settings]
}
