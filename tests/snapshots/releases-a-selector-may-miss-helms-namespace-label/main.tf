resource "helm_release" "metrics" {
  name             = "metrics"
  repository       = "https://charts.example.com"
  chart            = "metrics"
  version          = "1.0.0"
  namespace        = "metrics"
  create_namespace = true
}

resource "kubernetes_network_policy_v1" "scrape" {
  metadata { name = "scrape" }
  spec {
    pod_selector {}
    policy_types = ["Ingress"]
    ingress {
      from {
        namespace_selector { match_labels = { name = "metrics" } }
      }
    }
  }
}
