provider "k8s" {
  config_context = "main"
}

resource "k8s_manifest" "settings" {
  namespace = "web"
  content   = file("settings.yaml")
}

resource "k8s_manifest" "login" {
  content = file("login.yaml")
}
