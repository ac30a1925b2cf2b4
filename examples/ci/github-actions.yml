# Save as .github/workflows/tf2argo.yml.
name: tf2argo

on:
  pull_request:

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The pull request's merge commit, and the base as its first parent.
          fetch-depth: 2
          persist-credentials: false
      - uses: OWNER/tf2argo@TAG
        with:
          out: gitops
