# Terraform cannot plan this on an empty cluster: the Backup's kind does not exist yet.

variable "schedule" {
  description = "When the backup runs, in cron's format."
  type        = string
  default     = "0 3 * * *"
}

resource "kubernetes_manifest" "nightly" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "Backup"
    metadata   = { name = "nightly", namespace = "storage" }
    spec       = { schedule = var.schedule, keep = 14 }
  }
}

resource "kubernetes_manifest" "backups" {
  manifest = yamldecode(file("${path.module}/backup-crd.yaml"))
}

resource "kubernetes_namespace_v1" "storage" {
  metadata {
    name = "storage"
  }
}
