variable "team" { default = "red" }

# Not an action: {{ fail "x" }}
# ---
resource "kubectl_manifest" "odd" {
  yaml_body = <<-YAML
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: odd
    data:
      script: |
        # Part of the text.
        true
      # In the YAML.
      mode: "a # b"
      # password: hunter2
      user: admin
  YAML
}

# It was swordfish until May.
resource "kubernetes_secret_v1" "login" {
  metadata { name = "login" }
  data = { password = "made-up" } # Or opensesame.
}

resource "kubernetes_deployment_v1" "web" {
  metadata { name = "web" }
  spec {
    selector { match_labels = { app = "web" } }
    template {
      metadata { labels = { app = "web" } }
      spec {
        /* The proxy must come first. */
        container {
          name              = "proxy"
          image             = "proxy:1"
          image_pull_policy = "Always" // Its tag moves.
        }
      }
    }
  }
}

resource "helm_release" "app" {
  name       = "app"
  repository = "https://charts.example.com"
  chart      = "app"
  # Later ones need a new database.
  version = "1.0.0"
  values = [<<-YAML
    # Two survive a node.
    replicas: 2
    # Ends no comment: */
    team: team-${var.team}
  YAML
  ]
}
