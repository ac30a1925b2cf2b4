resource "helm_release" "shipper" {
  name  = "shipper"
  chart = "./shipper"
}
resource "helm_release" "collector" {
  name  = "collector"
  chart = "./collector"
  depends_on = [helm_release.shipper]
}
