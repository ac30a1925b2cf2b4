module "a" { source = "./a" }
module "b" {
  source     = "./b"
  depends_on = [module.a]
}
