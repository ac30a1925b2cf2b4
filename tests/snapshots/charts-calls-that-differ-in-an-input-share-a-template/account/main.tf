variable "name" { type = string }
variable "role" { type = string }
variable "extra" { default = true }

resource "kubernetes_service_account_v1" "it" {
  metadata {
    name        = var.name
    labels      = { "app.kubernetes.io/part-of" = "platform", "app.kubernetes.io/component" = "accounts" }
    annotations = { "eks.amazonaws.com/role-arn" = var.role }
  }
}

resource "kubernetes_config_map_v1" "extra" {
  count = var.extra ? 1 : 0
  metadata { name = "${var.name}-extra" }
}
