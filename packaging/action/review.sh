#!/usr/bin/env bash
# Runs `check` and `diff`. Both run even if the first fails, so that a reviewer sees all of it.
set -euo pipefail

flags=(--base "$INPUT_BASE" --format markdown)
case $INPUT_FAIL_ON in
  never) ;;
  *) flags+=(--fail-on "$INPUT_FAIL_ON") ;;
esac

review=$(mktemp "$RUNNER_TEMP/tf2argo-review-XXXXXX")
echo "review=$review" >> "$GITHUB_OUTPUT"

status=0
tf2argo check -o "$INPUT_OUT" --format github || status=$?
tf2argo diff -o "$INPUT_OUT" "${flags[@]}" > "$review" || status=$?
cat "$review" >> "$GITHUB_STEP_SUMMARY"
exit "$status"
