tf2argo:
  # Where Argo CD finds these charts.
  repoURL: https://git.example.com/platform.git
  revision: main
  # With false, the Applications exist but sync only when asked.
  automated: true

# Required. Only Terraform knows these:
#   role: tostring(dependency.base.outputs.role)
inputs: {}
