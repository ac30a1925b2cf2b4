tf2argo:
  # Where Argo CD finds these charts.
  repoURL: https://git.example.com/platform.git
  revision: main
  # With false, the Applications exist but sync only when asked.
  automated: true
  # Picks each chart's values-NAME.yaml.
  environment: prod

# The environment's name, for labels and host names.
environment: dev
