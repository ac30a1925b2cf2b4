data "http" "a" { url = "https://example.com" }
data "kubectl_file_documents" "a" { content = data.http.a.response_body }
resource "kubectl_manifest" "it" {
  for_each  = data.kubectl_file_documents.a.manifests
  yaml_body = each.value
}
