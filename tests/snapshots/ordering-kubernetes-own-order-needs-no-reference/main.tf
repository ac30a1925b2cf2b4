resource "kubernetes_manifest" "hpa" {
  manifest = {
    apiVersion = "autoscaling/v2"
    kind       = "HorizontalPodAutoscaler"
    metadata   = { name = "hpa", namespace = "web" }
    spec       = { maxReplicas = 2, scaleTargetRef = { kind = "Deployment", name = "app" } }
  }

}
resource "kubernetes_manifest" "custom" {
  manifest = {
    apiVersion = "a.io/v1"
    kind       = "A"
    metadata   = { name = "custom", namespace = "web" }
    spec       = {}
  }

}
resource "kubernetes_manifest" "app" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "app", namespace = "web" }
    spec       = { selector = { matchLabels = { app = "app" } }, template = { metadata = { labels = { app = "app" } }, spec = { containers = [{ name = "a" }], serviceAccountName = "account" } } }
  }

}
resource "kubernetes_manifest" "account" {
  manifest = {
    apiVersion = "v1"
    kind       = "ServiceAccount"
    metadata   = { name = "account", namespace = "web" }

  }

}
resource "kubernetes_manifest" "crd" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "crd" }
    spec       = { group = "a.io", scope = "Namespaced", names = { kind = "A", plural = "as" }, versions = [{ name = "v1", served = true, storage = true, schema = { openAPIV3Schema = { type = "object", x-kubernetes-preserve-unknown-fields = true } } }] }
  }

}
resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "v1"
    kind       = "Namespace"
    metadata   = { name = "web" }

  }

}
