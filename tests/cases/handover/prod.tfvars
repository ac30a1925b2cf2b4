stage    = "prod"
replicas = 2
labels   = { owner = "shop" }
