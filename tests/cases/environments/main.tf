# `network` and `extras` get fixed and differ between the environments. `settings` is shared by
# two Applications, and has fewer keys in prod than by default.

variable "network" { type = string }
variable "extras" { default = [] }
variable "note" { default = "by default" }
variable "settings" {
  type    = map(map(string))
  default = { log = { level = "info", format = "json" }, debug = { on = "yes" } }
}

resource "kubernetes_manifest" "network" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Probe"
    metadata   = { name = "network", namespace = "default" }
    spec       = { gateway = cidrhost(var.network, 1), workspace = terraform.workspace, settings = var.settings, note = var.note }
  }
}

resource "kubernetes_config_map_v1" "script" {
  metadata { name = "script" }
  data = { "run.sh" = "#!/bin/sh\nping ${cidrhost(var.network, 2)}\n", "live.sh" = "echo ${var.note}\nping ${cidrhost(var.network, 3)}\n" }
}

resource "kubernetes_config_map_v1" "extra" {
  for_each = toset([for extra in var.extras : md5(extra)])
  metadata { name = each.key }
}

resource "helm_release" "dns" {
  name       = "dns"
  repository = "https://charts.example.com"
  chart      = "dns"
  version    = "1.0.0"
  values     = [yamlencode({ address = cidrhost(var.network, 53), settings = var.settings })]
}
