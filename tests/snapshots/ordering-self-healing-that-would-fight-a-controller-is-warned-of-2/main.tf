resource "kubernetes_manifest" "app" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "app", namespace = "web" }
    spec       = { replicas = 1, selector = { matchLabels = { app = "app" } }, template = { metadata = { labels = { app = "app" } }, spec = { containers = [{ name = "a" }], } } }
  }
  lifecycle { ignore_changes = [manifest.spec.replicas] }
}
resource "kubernetes_manifest" "hpa" {
  manifest = {
    apiVersion = "autoscaling/v2"
    kind       = "HorizontalPodAutoscaler"
    metadata   = { name = "hpa", namespace = "web" }
    spec       = { maxReplicas = 2, scaleTargetRef = { kind = "Deployment", name = "app" } }
  }

}
