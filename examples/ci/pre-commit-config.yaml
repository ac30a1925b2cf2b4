# Add to .pre-commit-config.yaml.
repos:
  - repo: https://github.com/OWNER/tf2argo
    rev: TAG
    hooks:
      - id: tf2argo-check
        args: [-o, gitops]
