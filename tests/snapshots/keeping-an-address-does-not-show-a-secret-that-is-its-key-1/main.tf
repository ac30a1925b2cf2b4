resource "kubectl_manifest" "it" {
  for_each  = toset(["apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: hunter2}"])
  yaml_body = each.value
}
