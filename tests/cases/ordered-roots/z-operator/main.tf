# Nothing but its CRD and its Namespace says that this root comes first.

resource "kubernetes_namespace_v1" "queues" {
  metadata { name = "queues" }
}

resource "kubernetes_manifest" "crd" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "queues.mq.example.com" }
    spec = {
      group = "mq.example.com"
      scope = "Namespaced"
      names = { kind = "Queue", plural = "queues" }
      versions = [{
        name    = "v1"
        served  = true
        storage = true
        schema  = { openAPIV3Schema = { type = "object", "x-kubernetes-preserve-unknown-fields" = true } }
      }]
    }
  }
}
