resource "aws_iam_role" "a" {}
locals {
  documents = split("---", "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: a\n---\napiVersion: v1\nkind: Namespace\nmetadata:\n  name: b-${aws_iam_role.a.id}\n")
}
resource "kubernetes_manifest" "it" {
  count    = length(local.documents)
  manifest = yamldecode(local.documents[count.index])
}
