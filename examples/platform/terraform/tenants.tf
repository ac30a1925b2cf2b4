module "tenant" {
  source   = "./modules/tenant"
  for_each = var.tenants

  name  = each.key
  owner = each.value.owner
  pods  = each.value.pods
}
