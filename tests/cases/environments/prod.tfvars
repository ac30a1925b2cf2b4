network  = "10.2.0.0/16"
note     = "in prod"
settings = { log = { level = "warn" } }
