environment = "prod"
replicas    = 4
features    = { search = "on" }

tenants = {
  search   = { owner = "search@example.com", pods = 100 }
  payments = { owner = "payments@example.com" }
}
