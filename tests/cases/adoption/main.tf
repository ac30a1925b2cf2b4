# What makes a first sync dangerous: a hook, generated Secrets with a checksum of them in a pod
# template, an object that is applied server-side, and a release with no objects.

variable "chart_repository" { type = string }

resource "kubernetes_namespace_v1" "shop" {
  metadata { name = "shop" }
}

resource "helm_release" "store" {
  name       = "store"
  namespace  = kubernetes_namespace_v1.shop.id
  repository = var.chart_repository
  chart      = "store"
  version    = "1.0.0"
  values     = [yamlencode({ colour = "green" })]
}

resource "helm_release" "empty" {
  name      = "empty"
  namespace = kubernetes_namespace_v1.shop.id
  chart     = "${path.module}/empty"
}

resource "kubernetes_config_map_v1" "shop" {
  metadata {
    name      = "shop"
    namespace = helm_release.store.namespace
  }
  data = { currency = "EUR" }
}
