resource "kubernetes_manifest" "it" {
  manifest = {
    data       = { z = "yes", script = "a\n  b\n", a = "{{ x }}" }
    metadata   = { labels = { a = "b" }, namespace = "web", name = "it" }
    kind       = "ConfigMap"
    apiVersion = "v1"
  }
  lifecycle { prevent_destroy = true }
}
