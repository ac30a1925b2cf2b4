variable "teams" {
  type    = map(object({ replicas = optional(number, 1), owner = string, monitored = optional(bool, false) }))
  default = { search = { owner = "a" } }
}
variable "shards" { default = 2 }
variable "tag" { default = "v1" }
variable "fixed_kind" { default = "Probe" }

module "team" {
  source   = "./team"
  for_each = var.teams
  name     = each.key
  settings = each.value
  zones    = var.zones
}

resource "kubernetes_config_map_v1" "optional" {
  count = var.off ? 1 : 0
  metadata { name = "optional" }
  data = { text = var.text }
}

resource "kubernetes_config_map_v1" "shard" {
  count = var.shards
  metadata { name = "shard-${count.index}" }
  data = {
    optional = try(kubernetes_config_map_v1.optional[0].metadata[0].name, "none")
    one      = coalesce(one(kubernetes_config_map_v1.optional[*].metadata[0].name), "none")
    direct   = var.off ? kubernetes_config_map_v1.optional[0].metadata[0].name : "none"
  }
}

resource "kubernetes_config_map_v1" "owner" {
  for_each = { for name, team in var.teams : name => team if team.monitored }
  metadata { name = "owner-${each.key}" }
  data = { owner = each.value.owner, note = "for ${each.key}\n  by ${each.value.owner}\n" }
}

resource "kubernetes_manifest" "from_yaml" {
  manifest = yamldecode(<<-YAML
    apiVersion: example.com/v1
    kind: ${var.fixed_kind}
    metadata: { name: from-yaml, namespace: default }
    spec:
      image: registry.example.com/web:${var.tag}
      quoted: "at ${var.tag}"
      count: ${var.shards}
      labels: ${jsonencode(var.labels)}
      %{~if var.on~}
      extra: true
      %{~endif~}
  YAML
  )
}

resource "kubernetes_deployment_v1" "typed" {
  metadata {
    name   = "typed"
    labels = local.labels
  }
  spec {
    replicas = var.shards
    selector { match_labels = { app = "typed" } }
    template {
      metadata { labels = { app = "typed" } }
      spec {
        container {
          name  = "main"
          image = "web:${var.tag}"
          dynamic "env" {
            for_each = var.extra
            content {
              name  = "X_${env.key}"
              value = "is ${env.value}"
            }
          }
          dynamic "port" {
            for_each = var.tls == null ? [] : [var.tls]
            content { container_port = 8443 }
          }
        }
      }
    }
  }
  lifecycle {
    ignore_changes = [spec[0].replicas]
  }
}

resource "helm_release" "echo" {
  count = var.on ? 1 : 0
  name  = "echo"
  chart = "${path.module}/echo"
  values = [
    "static: {kept: true}",
    yamlencode({ text = var.text, labels = var.labels, args = var.args, ratio = var.ratio, maybe = var.maybe }),
  ]
  set = [
    { name = "image.tag", value = var.tag },
    { name = "off", value = var.off },
  ]
}
