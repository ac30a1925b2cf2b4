resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }

  }
  for_each = a_b.c
}
resource "a_b" "c" { for_each = a_b.d }
resource "a_b" "d" { for_each = a_b.c }
