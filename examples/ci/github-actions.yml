# Save as .github/workflows/tf2argo.yml, and set the repository variable TF2ARGO_GIT to the URL of
# tf2argo's repository.
name: tf2argo

on:
  pull_request:

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-latest
    env:
      OUT: gitops
    steps:
      - uses: actions/checkout@v4
        with:
          # The pull request's merge commit, and the base as its first parent.
          fetch-depth: 2
          persist-credentials: false

      - name: Restore tf2argo
        id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/tf2argo
          key: tf2argo-${{ runner.os }}-${{ vars.TF2ARGO_GIT }}-v0.1.0

      - name: Install tf2argo
        if: steps.cache.outputs.cache-hit != 'true'
        env:
          TF2ARGO_GIT: ${{ vars.TF2ARGO_GIT }}
        run: cargo install --locked --no-default-features --git "$TF2ARGO_GIT" --tag v0.1.0 tf2argo

      - name: Check that the charts are up to date
        run: tf2argo check -o "$OUT" --format github

      - name: Compare the cluster objects
        if: ${{ !cancelled() }}
        run: |
          tf2argo diff -o "$OUT" --base HEAD^1 --format markdown > "$RUNNER_TEMP/review.md"
          cat "$RUNNER_TEMP/review.md" >> "$GITHUB_STEP_SUMMARY"

      # A pull request from a fork may not comment. Its review is in the job's summary.
      - name: Comment
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ -s "$RUNNER_TEMP/review.md" ]; then
            gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/review.md" --edit-last --create-if-none
          fi

      - name: Stop dangerous changes
        run: tf2argo diff -o "$OUT" --base HEAD^1 --fail-on dangerous > /dev/null
