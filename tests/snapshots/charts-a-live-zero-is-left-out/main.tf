variable "policy" { default = "" }

resource "kubernetes_pod_v1" "it" {
  metadata { name = "it" }
  spec {
    container {
      name              = "main"
      image             = "web:1"
      image_pull_policy = var.policy
    }
  }
}
