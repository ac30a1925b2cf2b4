resource "kubernetes_manifest" "orders" {
  manifest = {
    apiVersion = "mq.example.com/v1"
    kind       = "Queue"
    metadata   = { name = "orders", namespace = "queues" }
    spec       = { partitions = 3 }
  }
}
