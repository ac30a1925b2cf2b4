# Two environments that are handed over in two rounds. terraform_data stands in for the cloud.

variable "stage" { type = string }
variable "replicas" { type = number }

variable "labels" {
  type    = map(string)
  default = { owner = "platform", tier = "low" }
}

variable "teams" {
  type    = set(string)
  default = ["blue", "green"]
}

variable "image" {
  type    = string
  default = "api"
}

variable "has_extras" {
  type    = bool
  default = false
}

resource "terraform_data" "bucket" {
  input = { arn = "arn:aws:s3:::${var.stage}", tags = var.labels }
}

resource "terraform_data" "extras" {
  count = var.has_extras ? 1 : 0
  input = "extras"
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name   = "shop"
    labels = var.labels
  }
}

module "team" {
  source   = "./team"
  for_each = var.teams

  name      = each.key
  namespace = kubernetes_namespace_v1.shop.id
}

resource "kubernetes_config_map_v1" "extras" {
  count = var.has_extras ? 1 : 0

  metadata {
    name      = "extras"
    namespace = kubernetes_namespace_v1.shop.id
  }
  data = { source = terraform_data.extras[0].output }
}

resource "kubernetes_deployment_v1" "api" {
  metadata {
    name      = "api"
    namespace = kubernetes_namespace_v1.shop.id
  }
  spec {
    replicas = var.replicas
    selector {
      match_labels = { app = "api" }
    }
    template {
      metadata {
        labels      = { app = "api" }
        annotations = { bucket = terraform_data.bucket.output.arn }
      }
      spec {
        service_account_name = module.team["blue"].account
        container {
          name  = "api"
          image = "${var.image}:${var.stage}"
        }
      }
    }
  }
}

moved {
  from = kubernetes_deployment_v1.old
  to   = kubernetes_deployment_v1.api
}

# It goes in the second round, and takes its Namespace with it.
resource "kubernetes_secret_v1" "database" {
  metadata {
    name      = "database"
    namespace = kubernetes_namespace_v1.shop.id
  }
  data = { password = "SECRET-MARKER-${var.stage}" }

  depends_on = [kubernetes_deployment_v1.api]
}

resource "terraform_data" "alarm" {
  input = {
    workload = "deployment/${kubernetes_deployment_v1.api.metadata[0].name}"
    id       = kubernetes_deployment_v1.api.id
    replicas = kubernetes_deployment_v1.api.spec[0].replicas
    extras   = kubernetes_config_map_v1.extras[*].metadata[0].name
    accounts = [for team in module.team : team.account]
  }
}
