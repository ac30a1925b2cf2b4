# What makes the way back dangerous: a chart with delete and upgrade hooks, and a resource of each
# provider, since each imports by another id.

terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}

variable "chart_repository" { type = string }

resource "helm_release" "janitor" {
  name       = "janitor"
  namespace  = "default"
  repository = var.chart_repository
  chart      = "janitor"
  version    = "1.0.0"
}

resource "kubernetes_config_map_v1" "typed" {
  for_each = toset(["a", "b"])

  metadata {
    name      = "typed-${each.key}"
    namespace = "default"
  }
  data = { key = each.key }
}

resource "kubernetes_manifest" "manifest" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "manifest", namespace = "default" }
    data       = { key = "manifest" }
  }
}

resource "kubectl_manifest" "text" {
  yaml_body = <<-EOT
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: text
      namespace: default
    data:
      key: text
  EOT
}

resource "kubernetes_service_v1" "front" {
  metadata {
    name      = "front"
    namespace = "default"
  }
  spec {
    type = "LoadBalancer"
    port {
      port = 80
    }
  }
}

output "address" {
  value = kubernetes_service_v1.front.status[0].load_balancer[0].ingress[0].ip
}
