variable "class" {
  type    = string
  default = null
}

resource "helm_release" "path" {
  name       = "path"
  repository = "local"
  chart      = "./app"
  set        = [{ name = "storageClass", value = var.class }]
}

resource "helm_release" "alias" {
  name       = "alias"
  repository = "bitnami"
  chart      = "bitnami/redis"
}

resource "helm_release" "spaced" {
  name       = "spaced"
  repository = "https://charts.example.com"
  chart      = "redis "
  version    = "1.0.0\n"
  lifecycle { ignore_changes = [repository_password] }
}

resource "helm_release" "range" {
  name       = "range"
  repository = "https://charts.example.com"
  chart      = "redis"
  version    = "~> 1.0"
}

resource "helm_release" "drifting" {
  name  = "drifting"
  chart = "./app"
  lifecycle { ignore_changes = [values] }
}

resource "kubernetes_config_map_v1" "it" {
  metadata { name = "it" }
  data = { namespace = helm_release.path.namespace }
}
