resource "kubernetes_secret_v1" "db" {
  metadata {
    name        = "db"
    namespace   = "web"
    labels      = { team = "a" }
    annotations = { note = "{{ x }}" }
  }
  type = "kubernetes.io/basic-auth"
  data = { password = var.word, username = "root-${var.word}" }
}
variable "word" { default = "hunter2" }

