resource "kubernetes_secret_v1" "db" {
  metadata {
    name        = "db"
    namespace   = "web"
    labels      = { team = "a" }
    annotations = { note = "{{ x }}" }
  }
  type = "kubernetes.io/basic-auth"
  data = var.all
}
variable "word" { default = "hunter2" }
variable "all" { type = map(string) }
