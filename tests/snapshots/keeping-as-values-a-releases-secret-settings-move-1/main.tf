resource "helm_release" "r" {
  name          = "r"
  namespace     = "web"
  repository    = "https://charts.example.com"
  chart         = "r"
  version       = "1.0.0"
  set_sensitive = [{ name = "a.b", value = var.pw }]
}
variable "pw" {
  sensitive = true
  default   = "hunter2"
}
