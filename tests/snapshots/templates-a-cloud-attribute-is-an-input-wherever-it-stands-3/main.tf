resource "kubernetes_manifest" "it" {
  manifest = yamldecode(<<-E
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: it, namespace: web}
 data:
   key: is ${aws_iam_role.a.arn}/x
E
  )
}
resource "aws_iam_role" "a" {}
