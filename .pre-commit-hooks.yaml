# Any file can be an input, by way of file(), so the hooks always run.
- id: tf2argo-check
  name: The charts are up to date
  description: Runs `tf2argo check`, with the release of this revision, which it downloads once
  entry: packaging/pre-commit.sh check
  args: [-o, gitops]
  language: script
  always_run: true
  pass_filenames: false

- id: tf2argo-check-installed
  name: The charts are up to date
  description: Runs `tf2argo check`, with the tf2argo that is on PATH
  entry: tf2argo check
  args: [-o, gitops]
  language: system
  always_run: true
  pass_filenames: false
