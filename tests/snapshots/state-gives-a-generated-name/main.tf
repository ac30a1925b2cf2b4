provider "kubernetes" {
  config_path = "kubeconfig"
}

variable "prefix" {
  default = "settings-"
}

resource "kubernetes_config_map_v1" "settings" {
  metadata { generate_name = var.prefix }
}

# Terraform is about to replace this one.
resource "kubernetes_config_map_v1" "renamed" {
  metadata { generate_name = "new-" }
}

# It stays, and may get another name.
resource "kubernetes_secret_v1" "login" {
  metadata { generate_name = "login-" }
  data = { a = "b" }
}

resource "kubernetes_config_map_v1" "user" {
  metadata { name = "user" }
  data = {
    settings = kubernetes_config_map_v1.settings.metadata[0].name
    login    = kubernetes_secret_v1.login.metadata[0].name
  }
}

output "settings" {
  value = kubernetes_config_map_v1.settings.metadata[0].name
}
