# What a change after the handover could get wrong. Both variables change.
variable "tag" { default = "1" }
variable "cpu" { default = "1000m" }

resource "kubernetes_job_v1" "job" {
  # The first is replaced, and the second must not run again.
  for_each = { migrate = var.tag, seed = "1" }
  metadata { name = each.key }
  spec {
    template {
      metadata {}
      spec {
        container {
          name  = "run"
          image = "tools:${each.value}"
        }
      }
    }
  }
}

resource "kubernetes_manifest" "worker" {
  computed_fields = ["spec.template.spec.containers[0].resources"]
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "worker", namespace = "default" }
    spec = {
      selector = { matchLabels = { app = "worker" } }
      template = {
        metadata = { labels = { app = "worker" } }
        spec     = { containers = [{ name = "worker", image = "worker:1", resources = { limits = { cpu = var.cpu } } }] }
      }
    }
  }
}

# A generated password and a migration hook, in a Namespace that `kubectl apply` made.
resource "helm_release" "wiki" {
  name             = "wiki"
  chart            = "${path.module}/wiki"
  namespace        = "shared"
  create_namespace = true
  set              = [{ name = "tag", value = var.tag, type = "string" }]
}

# Its claim is an install hook, so it must stay in Terraform.
resource "helm_release" "archive" {
  name  = "archive"
  chart = "${path.module}/archive"
  set   = [{ name = "tag", value = var.tag, type = "string" }]
}
