resource "kubernetes_secret" "s" {
  metadata { name = "s" }
  data = { a = aws_iam_role.a.id }
}
resource "aws_iam_role" "a" {}
