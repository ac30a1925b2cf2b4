variable "paused" { default = false }

resource "kubectl_manifest" "restore" {
  yaml_body = yamlencode({
    apiVersion = "batch/v1"
    kind       = "Job"
    metadata   = { name = "restore", namespace = "default" }
    spec       = { suspend = true, template = { spec = { containers = [{ name = "run", image = "tools:1" }] } } }
  })
}

resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "web", namespace = "default" }
    spec       = { paused = var.paused, selector = {}, template = { spec = { containers = [{ name = "web", image = "web:1" }] } } }
  }
}

resource "kubernetes_config_map_v1" "after" {
  metadata { name = "after" }
  depends_on = [kubectl_manifest.restore, kubernetes_manifest.web]
}
