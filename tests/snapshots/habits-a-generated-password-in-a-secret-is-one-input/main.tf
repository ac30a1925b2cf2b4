resource "random_password" "a" {}
resource "kubernetes_secret" "s" {
  metadata { name = "s" }
  data = { a = random_password.a.result }
}
