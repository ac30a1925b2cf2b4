resource "kubectl_manifest" "a" {
  yaml_body = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}"
}
resource "kubectl_manifest" "b" {
  yaml_body = "{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {a: b}}}"
}
