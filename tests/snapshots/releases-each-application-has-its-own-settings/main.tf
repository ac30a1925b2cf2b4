variable "teams" { default = ["blue", "green"] }

resource "helm_release" "team" {
  for_each         = toset(var.teams)
  name             = each.key
  repository       = "https://charts.example.com"
  chart            = "team"
  version          = "1.0.0"
  create_namespace = true
  lifecycle { prevent_destroy = true }
}

resource "kubernetes_config_map_v1" "it" {
  metadata { name = "it" }
}
