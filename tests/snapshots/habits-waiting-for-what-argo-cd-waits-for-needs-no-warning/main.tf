resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "cert-manager.io/v1"
    kind       = "Certificate"
    metadata   = { name = "it", namespace = "web" }

  }
  wait { rollout = true }
}
