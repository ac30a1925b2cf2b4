variable "name" { type = string }
variable "text" { type = string }
variable "args" { type = list(string) }

resource "kubernetes_config_map_v1" "note" {
  metadata { name = "note-${var.name}" }
  data = { text = var.text, "notice.txt" = file("${path.module}/notice.txt") }
}

resource "kubernetes_manifest" "loop" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Probe"
    metadata   = { name = "loop-${var.name}", namespace = "default" }
    spec       = { flags = [for arg in var.args : { flag = upper(arg) }] }
  }
}
