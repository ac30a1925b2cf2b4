variable "zones" { default = ["a"] }

module "one" {
  source = "./probe"
  name   = "one"
  zones  = var.zones
}

module "two" {
  source = "./probe"
  name   = "two"
  zones  = var.zones
}
