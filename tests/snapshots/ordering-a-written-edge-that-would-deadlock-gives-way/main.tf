resource "kubernetes_manifest" "account" {
  manifest = {
    apiVersion = "v1"
    kind       = "ServiceAccount"
    metadata   = { name = "account", namespace = "web" }

  }
  depends_on = [kubernetes_manifest.app]
}
resource "kubernetes_manifest" "balancer" {
  manifest = {
    apiVersion = "v1"
    kind       = "Service"
    metadata   = { name = "balancer", namespace = "web" }
    spec       = { type = "LoadBalancer", selector = { app = "app" } }
  }

}
resource "kubernetes_manifest" "ingress" {
  manifest = {
    apiVersion = "networking.k8s.io/v1"
    kind       = "Ingress"
    metadata   = { name = "ingress", namespace = "web" }

  }

}
resource "kubernetes_manifest" "app" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "app", namespace = "web" }
    spec       = { selector = { matchLabels = { app = "app" } }, template = { metadata = { labels = { app = "app" } }, spec = { containers = [{ name = "a" }], serviceAccountName = "account" } } }
  }
  depends_on = [kubernetes_manifest.ingress, kubernetes_manifest.balancer]
}
