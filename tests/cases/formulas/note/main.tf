variable "name" { type = string }
variable "text" { type = string }

resource "kubernetes_config_map_v1" "note" {
  metadata { name = "note-${var.name}" }
  data = { text = var.text, "notice.txt" = file("${path.module}/notice.txt") }
}
