variable "environment" { default = "dev" }
variable "extra_args" {
  type    = list(string)
  default = []
}
variable "pools" {
  type    = map(object({ key = string }))
  default = { general = { key = "pool" } }
}
variable "registry" {}

locals {
  dex_has_passwords = startswith(var.environment, "eph-")
  is_ephemeral      = startswith(var.environment, "eph-")
}

resource "kubernetes_pod_v1" "proxy" {
  metadata {
    name = "proxy"
    annotations = {
      account  = "${var.environment}-proxy" != "" ? "own" : "never-reached"
      keep     = local.is_ephemeral ? "no" : "yes"
      login    = local.dex_has_passwords ? "password" : "github"
      indented = "    first\n      second\n"
    }
  }
  spec {
    priority_class_name = var.pools["general"].key
    container {
      name  = "proxy"
      image = var.registry.image
      args = concat([
        "--ping=true",
        # Do not send usage figures.
        "--usage=false",
      ], var.extra_args)
    }
  }
}

resource "kubernetes_namespace_v1" "cache" {
  metadata { name = "cache" }
}

resource "helm_release" "cache" {
  name       = "cache"
  namespace  = kubernetes_namespace_v1.cache.metadata[0].name
  repository = "https://charts.example.com"
  chart      = "cache"
  version    = "1.0.0"
}
