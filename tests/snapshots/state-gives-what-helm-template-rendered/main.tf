variable "chart_version" {
  default = "1.0.0"
}

data "helm_template" "plain" {
  name    = "plain"
  chart   = "oci://charts.example.com/plain"
  version = var.chart_version
}

resource "kubectl_manifest" "plain" {
  for_each  = data.helm_template.plain.manifests
  yaml_body = each.value
}

data "helm_template" "with_secret" {
  name  = "with-secret"
  chart = "oci://charts.example.com/with-secret"
}

resource "kubectl_manifest" "with_secret" {
  yaml_body = data.helm_template.with_secret.manifest
}
