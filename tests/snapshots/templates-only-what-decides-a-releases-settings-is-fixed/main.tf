resource "helm_release" "r" {
  name       = "r"
  namespace  = "web"
  repository = "https://charts.example.com"
  chart      = "r"
  version    = "1.0.0"
  set        = concat([{ name = "n", value = var.count_ }], [for k, v in var.more : { name = k, value = v }])
}
variable "count_" { default = 2 }
variable "more" { default = { a = "b" } }
