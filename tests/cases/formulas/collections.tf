variable "labels" {
  type    = map(string)
  default = { team = "web", app = "other" }
}
variable "extra" {
  type    = map(string)
  default = {}
}
variable "maybe_map" {
  type    = map(string)
  default = null
}
variable "args" {
  type    = list(string)
  default = ["-v"]
}
variable "zones" {
  type    = set(string)
  default = ["b", "a"]
}
variable "limits" {
  type    = map(number)
  default = { pods = 10 }
}
variable "untyped" { default = { name = "a", count = 1 } }
variable "tls" {
  type    = object({ secret = string, port = optional(number, 443), note = optional(string) })
  default = null
}
variable "routes" {
  type    = list(object({ path = string, public = optional(bool, true), tags = optional(list(string), []) }))
  default = [{ path = "/" }]
}

locals {
  labels = merge({ app = "web" }, var.labels)
}

resource "kubernetes_manifest" "collections" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Probe"
    metadata   = { name = "collections", namespace = "default", labels = local.labels, annotations = var.extra }
    spec = {
      again    = local.labels
      whole    = [var.labels, var.args, var.zones, var.limits, var.untyped, var.routes]
      tls      = var.tls
      maybe    = var.maybe_map
      last     = merge(var.labels, var.extra, { team = "fixed" })
      layered  = merge({ deep = { a = 1 }, team = "x" }, var.on ? { on = "yes" } : {}, var.labels, var.maybe_map)
      only_if  = merge(var.on ? { a = "1" } : {}, var.off ? { b = "2" } : {})
      keyed    = { "${var.text}/key" = "v", plain = "w" }
      joined   = concat(["first"], var.args, var.on ? ["on"] : [])
      sparse   = concat(var.off ? ["off"] : [], var.args)
      mapped   = [for key, value in var.labels : { name = upper(key), value = value }]
      filtered = [for route in var.routes : route.path if route.public]
      indexed  = [for index, arg in var.args : "${index}=${arg}"]
      renamed  = { for key, value in var.limits : "max-${key}" => value + 1 }
      flat     = flatten([for route in var.routes : [for tag in route.tags : "${route.path}#${tag}"]])
      splat    = var.routes[*].path
      looked   = [lookup(var.labels, "team", "none"), try(var.extra["a"], "none"), try(var.tls.port, 80), try(var.args[1], "short")]
      counted  = [length(var.args), length(var.zones), length(var.labels) > 0, can(var.labels["team"])]
      texts    = [join(",", var.args), join(" ", var.zones), join(",", keys(var.labels)), jsonencode(var.labels)]
      listed   = join(";", [for key, value in var.extra : "${key}={${value}" if value != ""])
      tidy     = [sort(var.args), distinct(var.args), compact(var.args)]
      secure   = var.tls == null ? "http" : "https:${var.tls.port}/${var.tls.secret}"
      name     = var.untyped.name
      hosts    = "%{for zone in var.zones}host-${zone}\n%{endfor}"
    }
  }
}
