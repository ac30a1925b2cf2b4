# Add to .pre-commit-config.yaml. It needs tf2argo on PATH.
repos:
  - repo: local
    hooks:
      - id: tf2argo
        name: The charts are up to date
        entry: tf2argo check -o gitops
        language: system
        # Any file can be an input, by way of file().
        always_run: true
        pass_filenames: false
