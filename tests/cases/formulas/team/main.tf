variable "name" { type = string }
variable "zones" { type = list(string) }
variable "settings" {
  type = object({ replicas = number, owner = string, monitored = bool, tier = optional(string, "free") })
}

resource "kubernetes_manifest" "zone" {
  for_each = toset(var.zones)
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Probe"
    metadata   = { name = "zone.${var.name}.${each.key}", namespace = "default" }
    spec       = { settings = var.settings, twice = var.settings.replicas * 2 }
  }
}

resource "kubernetes_manifest" "monitor" {
  for_each = toset(var.settings.monitored ? var.zones : [])
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Probe"
    metadata   = { name = "monitor.${var.name}.${each.key}", namespace = "default" }
    spec       = { of = "zone ${each.value}" }
  }
}
