variable "code" { default = "Frankfurt" }
variable "pull_policy" { default = "" }
variable "tier" {
  type     = string
  default  = "gold"
  nullable = false
  validation {
    condition     = contains(["gold", "silver"], var.tier)
    error_message = "No such tier."
  }
}
variable "groups" {
  type    = map(list(string))
  default = { admins = ["ann", "bo"] }
}

locals {
  members = flatten([for group, names in var.groups : [for name in names : "${group}/${name}"]])
}

resource "kubernetes_manifest" "nested" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Probe"
    metadata   = { name = "nested", namespace = "default" }
    spec = {
      # Each stands in a pipeline of its own: {{ not an action }}
      cut      = [substr(var.code, 0, 3), substr(lower(var.code), 2, 4), substr(var.code, -2, -1), substr(sha256(var.text), 0, 8)]
      tier     = var.tier == null ? "none" : var.tier
      members  = length(local.members)
      distinct = distinct([for arg in var.args : upper(arg)])
      any      = contains([for key, value in var.labels : value if key != "app"], var.text)
      encoded  = jsonencode({ for key, value in var.labels : "x-${key}" => [value, var.text] })
      merged   = jsonencode(merge(var.groups, { admins = [var.text] }))
      each     = [for group, names in var.groups : jsonencode([for name in names : "${name}@${group}"])]
      long     = "${var.text} is a text that is so long that its action must be wrapped, \"quotes\" and {{ braces }} and all, and then ${upper(var.text)} again"
    }
  }
}

resource "kubernetes_pod_v1" "zeros" {
  metadata { name = "zeros" }
  spec {
    host_network = var.off
    container {
      name              = "main"
      image             = "web:1"
      image_pull_policy = var.pull_policy
      working_dir       = var.text
    }
  }
}

module "first" {
  source = "./note"
  args   = var.args
  name   = "first"
  text   = var.text
}

module "second" {
  source = "./note"
  args   = var.args
  name   = "second"
  text   = var.other-text
}

module "third" {
  source = "./note"
  args   = var.args
  name   = "third"
  text   = "yes\n{{ no }}\n\n"
}
