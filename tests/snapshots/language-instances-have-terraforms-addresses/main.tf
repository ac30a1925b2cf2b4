module "m" {
  source   = "./m"
  for_each = toset(["x"])
  name     = each.key
}
