# An Argo CD that tracks by label writes its Application's name over this one.
resource "kubernetes_config_map_v1" "labelled" {
  metadata {
    name   = "labelled"
    labels = { "app.kubernetes.io/instance" = "mine" }
  }
}

resource "helm_release" "web" {
  name  = "web"
  chart = "${path.module}/web"
}

resource "kubernetes_config_map_v1" "plain" {
  metadata { name = "plain" }
  data = { release = helm_release.web.name }
}
