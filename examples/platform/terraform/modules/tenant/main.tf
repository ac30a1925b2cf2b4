variable "name" { type = string }
variable "owner" { type = string }
variable "pods" { type = number }

resource "kubernetes_namespace_v1" "this" {
  metadata {
    name        = "team-${var.name}"
    annotations = { "example.com/owner" = var.owner }
  }
}

resource "kubernetes_resource_quota_v1" "this" {
  metadata {
    name      = "quota"
    namespace = kubernetes_namespace_v1.this.id
  }
  spec {
    hard = { pods = var.pods }
  }
}
