#!/usr/bin/env bash
# Installs tf2argo for this step and for the job's later ones.
set -euo pipefail

packaging=$(dirname "$0")/..
directory=$RUNNER_TEMP/tf2argo-bin

if [ -z "$INPUT_URL" ] && [ -z "$ACTION_REPOSITORY" ]; then
  echo "::error::An action that is used by its path needs the input url."
  exit 2
fi
PATH=$directory:$PATH "$packaging/install.sh" \
  "${INPUT_URL:-$GITHUB_SERVER_URL/$ACTION_REPOSITORY}" \
  "${INPUT_VERSION:-$("$packaging/version.sh")}" \
  "$directory"
echo "$directory" >> "$GITHUB_PATH"
