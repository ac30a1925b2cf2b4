module "a" { source = "x/y/z" }
module "b" { source = "x/y/z" }
