resource "kubernetes_manifest" "crd" {
  manifest = {
    apiVersion = "apiextensions.k8s.io/v1"
    kind       = "CustomResourceDefinition"
    metadata   = { name = "crd" }
    spec       = { group = "a.io", scope = "Namespaced", names = { kind = "A", plural = "as" }, versions = [{ name = "v1", served = true, storage = true, schema = { openAPIV3Schema = { type = "object", x-kubernetes-preserve-unknown-fields = true } } }] }
  }

}
resource "kubernetes_manifest" "c" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "c", namespace = "web" }

  }

}
