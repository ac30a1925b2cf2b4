variable "banner" { default = "hello\n\n" }
variable "footer" { default = "bye" }

resource "kubernetes_config_map_v1" "it" {
  metadata { name = "it" }
  data = { banner = var.banner, footer = var.footer }
}
