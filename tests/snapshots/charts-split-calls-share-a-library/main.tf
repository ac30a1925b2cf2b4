module "photos" {
  source = "./share"
  name   = "photos"
  size   = "500Gi"
}

module "music" {
  source = "./share"
  name   = "music"
  size   = "80Gi"
}
