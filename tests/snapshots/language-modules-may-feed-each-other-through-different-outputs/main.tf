resource "kubernetes_manifest" "it" {
  manifest = {
    apiVersion = "v1"
    kind       = "ConfigMap"
    metadata   = { name = "it", namespace = "web" }
    data       = { key = "${module.a.echo}${module.b.echo}" }
  }

}
module "a" {
  source = "./m"
  x      = module.b.own
}
module "b" {
  source = "./m"
  x      = module.a.own
}
