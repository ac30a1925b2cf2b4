variable "is_on" {
  default = true
}

resource "aws_s3_bucket" "a" {}

resource "kubernetes_config_map_v1" "a" {
  metadata { name = "a" }
  data = { key = "own" }
}

resource "kubernetes_config_map_v1_data" "foreign" {
  metadata {
    name      = "aws-auth"
    namespace = "kube-system"
  }
  data = { mapRoles = "[]" }
}

resource "kubernetes_config_map_v1_data" "elsewhere" {
  metadata {
    name      = "a"
    namespace = "other"
  }
  data = { added = "new" }
}

resource "kubernetes_config_map_v1_data" "rival" {
  metadata { name = "a" }
  data = { key = "other" }
}

resource "kubernetes_annotations" "open" {
  api_version = "v1"
  kind        = "ConfigMap"
  metadata { name = "a" }
  annotations = aws_s3_bucket.a.tags
}

# Its variable is fixed, since the object exists without it.
resource "kubernetes_labels" "switched" {
  count       = var.is_on ? 1 : 0
  api_version = "v1"
  kind        = "ConfigMap"
  metadata { name = "a" }
  labels = { switched = "on" }
}

# The Secret keeps its Namespace, and the Namespace its patch.
resource "kubernetes_namespace_v1" "vault" {
  metadata { name = "vault" }
}

resource "kubernetes_secret_v1" "login" {
  metadata {
    name      = "login"
    namespace = "vault"
  }
  data = { a = "b" }
}

resource "kubernetes_labels" "of_kept" {
  api_version = "v1"
  kind        = "Namespace"
  metadata { name = "vault" }
  labels = { a = "b" }
}
