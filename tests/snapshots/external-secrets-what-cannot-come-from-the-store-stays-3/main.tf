resource "kubernetes_secret_v1" "db" {
  metadata {
    name        = "db"
    namespace   = "web"
    labels      = { team = "a" }
    annotations = { note = "{{ x }}" }
  }
  type = "kubernetes.io/basic-auth"
  data = { a = 1 }
}
variable "word" { default = "hunter2" }
resource "kubernetes_manifest" "vault" {
  manifest = {
    apiVersion = "external-secrets.io/v1"
    kind       = "SecretStore"
    metadata   = { name = "vault", namespace = "web" }
    spec       = { auth = { tokenSecretRef = { name = "db", key = "a" } } }
  }

}
