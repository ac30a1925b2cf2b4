resource "kubernetes_manifest" "hook" {
  manifest = {
    apiVersion = "admissionregistration.k8s.io/v1"
    kind       = "ValidatingWebhookConfiguration"
    metadata   = { name = "hook" }
    webhooks   = [{ name = "a", sideEffects = "None", admissionReviewVersions = ["v1"], clientConfig = { service = { name = "service", namespace = "web" } } }]
  }

}
resource "kubernetes_manifest" "service" {
  manifest = {
    apiVersion = "v1"
    kind       = "Service"
    metadata   = { name = "service", namespace = "web" }
    spec       = { selector = { app = "app" } }
  }

}
resource "kubernetes_manifest" "account" {
  manifest = {
    apiVersion = "v1"
    kind       = "ServiceAccount"
    metadata   = { name = "account", namespace = "web" }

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
