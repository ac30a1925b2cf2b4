network = "10.1.0.0/16"
extras  = ["a", "b"]
