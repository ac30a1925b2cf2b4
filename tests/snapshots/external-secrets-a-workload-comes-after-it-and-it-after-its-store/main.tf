resource "kubernetes_manifest" "db" {
  manifest = {
    apiVersion = "v1"
    kind       = "Secret"
    metadata   = { name = "db", namespace = "web" }
    stringData = { a = "hunter2" }
  }

}
resource "kubernetes_manifest" "app" {
  manifest = {
    apiVersion = "v1"
    kind       = "Pod"
    metadata   = { name = "app", namespace = "web" }
    spec       = { containers = [{ name = "a", envFrom = [{ secretRef = { name = "db" } }] }] }
  }

}
resource "kubernetes_manifest" "vault" {
  manifest = {
    apiVersion = "external-secrets.io/v1"
    kind       = "ClusterSecretStore"
    metadata   = { name = "vault" }

  }

}
