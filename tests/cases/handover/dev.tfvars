stage      = "dev"
replicas   = 1
has_extras = true
