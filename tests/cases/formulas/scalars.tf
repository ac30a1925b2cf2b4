# Every variable must stay live, except those whose names start with `fixed_`.

variable "text" { default = "plain" }
variable "other-text" {
  type    = string
  default = ""
}
variable "maybe" {
  type    = string
  default = null
}
variable "whole" {
  type    = number
  default = 3
}
variable "factor" { default = 2 }
variable "ratio" { default = 0.5 }
variable "on" { default = true }
variable "off" {
  type    = bool
  default = false
}
variable "size" { default = "small" }
variable "port" { default = "http" }
variable "fixed_network" { default = "10.0.0.0/16" }

locals {
  greeting = "hello ${var.text}, 100% {{ sure }}"
  sizes = {
    small = { replicas = 1, suffix = "" }
    large = { replicas = 9, suffix = "-xl" }
  }
}

resource "kubernetes_manifest" "scalars" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Probe"
    metadata   = { name = "scalars", namespace = "default" }
    spec = {
      text     = var.text
      greeting = local.greeting
      again    = [local.greeting, { deep = local.greeting }]
      maybe    = var.maybe
      guarded  = var.maybe != null ? "is ${upper(var.maybe)}" : "unset"
      nested   = "<${var.maybe == null ? "none" : trimspace(var.maybe)}>"
      fallback = coalesce(var.maybe, var.other-text, "last")
      numbers  = [var.whole, var.ratio, var.whole + 1, var.factor * 3 - 1, var.whole % 7, -var.whole, max(var.whole, 2)]
      shown    = "${var.whole}/${var.ratio}/${var.on}"
      tests    = [var.whole > 2, var.ratio <= 0.5, var.whole == 0, var.text == "", !var.on, var.on && !var.off || var.off, var.on == true, length(var.text) > 0]
      cases    = [upper(var.text), lower(var.text), title(var.text), trimprefix(var.text, "a"), trimsuffix(var.text, "\n"), trim(var.text, " \"")]
      tools    = [replace(var.text, "a", var.other-text), base64encode(var.text), sha256(var.text), indent(2, var.text), format("%s-%s", var.text, var.whole)]
      asks     = [startswith(var.text, "a"), endswith(var.text, ""), strcontains(var.text, ":"), contains(["a", "plain"], var.text)]
      parts    = split(":", var.text)
      json     = jsonencode({ a = var.text, b = [var.whole, var.on], c = "<" })
      choice   = var.on ? { a = var.text } : { a = "no" }
      chain    = var.on ? "one" : var.off ? "two ${var.text}" : null
      table    = [local.sizes[var.size].replicas, "web${local.sizes[var.size].suffix}"]
      subnet   = cidrhost(var.fixed_network, 5)
      script   = <<-EOT
        #!/bin/sh
        echo {${var.text}} {{ literal }}
        %{if var.on~}
          on ${var.whole}
        %{else~}
        off
        %{endif~}
        ${var.other-text}
      EOT
    }
  }
}

resource "kubernetes_manifest" "coerced" {
  manifest = {
    apiVersion = "v1"
    kind       = "Service"
    metadata   = { name = "coerced", namespace = "default", annotations = { whole = var.whole, on = var.on, maybe = var.maybe } }
    spec       = { ports = [{ port = var.factor, targetPort = var.port }] }
  }
}
