variable "team" {
  type    = string
  default = "sales"
}

resource "kubernetes_namespace_v1" "shop" {
  metadata {
    name   = "patched"
    labels = { own = "yes" }
  }
  lifecycle {
    ignore_changes = [metadata[0].labels]
  }
}

resource "kubernetes_labels" "shop" {
  api_version = "v1"
  kind        = "Namespace"
  metadata { name = kubernetes_namespace_v1.shop.metadata[0].name }
  labels = { team = var.team, unset = null, number = 1 }
}

resource "kubernetes_config_map_v1" "settings" {
  metadata { name = "patched" }
  data = { own = "kept", shared = "first" }
  lifecycle {
    ignore_changes = [data]
  }
}

resource "kubernetes_config_map_v1_data" "settings" {
  metadata { name = kubernetes_config_map_v1.settings.metadata[0].name }
  data  = { shared = "patched", added = "new" }
  force = true
}

resource "kubernetes_manifest" "web" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "patched", namespace = "default" }
    spec = {
      selector = { matchLabels = { app = "patched" } }
      template = {
        metadata = { labels = { app = "patched" } }
        spec     = { containers = [{ name = "web", image = "web:1", env = [{ name = "M", value = "own" }] }] }
      }
    }
  }
  computed_fields = ["metadata.annotations", "spec.template.metadata.annotations"]
  depends_on      = [kubernetes_labels.shop]
}

resource "kubernetes_annotations" "web" {
  api_version = "apps/v1"
  kind        = "Deployment"
  metadata { name = kubernetes_manifest.web.manifest.metadata.name }
  annotations          = { owner = "sales" }
  template_annotations = { scrape = "true" }
  field_manager        = "annotations"
}

resource "kubernetes_env" "web" {
  api_version = "apps/v1"
  kind        = "Deployment"
  container   = "web"
  metadata { name = kubernetes_manifest.web.manifest.metadata.name }
  field_manager = "env"
  env {
    name  = "Z"
    value = "last"
  }
  env {
    name = "A"
    value_from {
      config_map_key_ref {
        name = "patched"
        key  = "added"
      }
    }
  }
}
