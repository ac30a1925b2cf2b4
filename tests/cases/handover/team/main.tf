variable "name" { type = string }
variable "namespace" { type = string }

resource "terraform_data" "role" {
  input = "arn:aws:iam::000000000000:role/${var.name}"
}

resource "kubernetes_service_account_v1" "this" {
  metadata {
    name        = "team-${var.name}"
    namespace   = var.namespace
    annotations = { "eks.amazonaws.com/role-arn" = terraform_data.role.output }
  }
}

output "account" {
  value = kubernetes_service_account_v1.this.metadata[0].name
}
