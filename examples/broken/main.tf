# Terraform cannot apply this. Each fault has exactly one right repair, so tf2argo makes it and
# warns at the line:
#
#   tf2argo convert examples/broken -o /tmp/repaired

# Says v1 but has the shape of v1beta1: one `version`, and no schema.
resource "kubernetes_manifest" "plans" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "backupplans.example.com" }
    spec = {
      group   = "example.com"
      version = "v1"
      scope   = "Namespaced"
      names   = { kind = "BackupPlan", plural = "backupplans" }
    }
  }
}

# Has no namespace, and cannot be planned before its CRD exists.
resource "kubernetes_manifest" "nightly" {
  manifest = {
    apiVersion = "example.com/v1"
    kind       = "BackupPlan"
    metadata   = { name = "nightly" }
    spec       = { keep = 7 }
  }
}

# A ClusterRole belongs to no namespace.
resource "kubernetes_manifest" "reader" {
  manifest = {
    apiVersion = "rbac.authorization.k8s.io/v1"
    kind       = "ClusterRole"
    metadata   = { name = "backup-reader", namespace = "default" }
    rules      = [{ apiGroups = ["example.com"], resources = ["backupplans"], verbs = ["list"] }]
  }
}

# Kubernetes 1.25 removed this API.
resource "kubernetes_manifest" "backup" {
  manifest = {
    apiVersion = "batch/v1beta1"
    kind       = "CronJob"
    metadata   = { name = "backup", namespace = "default" }
    spec = {
      schedule = "0 3 * * *"
      jobTemplate = {
        spec = {
          template = {
            spec = {
              restartPolicy = "Never"
              containers    = [{ name = "backup", image = "registry.example.com/backup:1.4" }]
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_manifest" "service" {
  manifest = {
    apiVersion = "v1"
    kind       = "Service"
    metadata   = { name = "backups", namespace = "default" }
    spec       = { selector = { app = "backups" }, ports = [{ port = 80 }] }
  }
}

# Kubernetes 1.22 removed this API, and its successor names a backend differently.
resource "kubernetes_manifest" "ingress" {
  manifest = {
    apiVersion = "extensions/v1beta1"
    kind       = "Ingress"
    metadata   = { name = "backups", namespace = "default" }
    spec = {
      rules = [{
        host = "backups.example.com"
        http = { paths = [{ path = "/", backend = { serviceName = "backups", servicePort = 80 } }] }
      }]
    }
  }
}
