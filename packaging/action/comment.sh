#!/usr/bin/env bash
# Puts the review on the pull request. All jobs comment as one user, so this one knows its own
# comment by a first line that names the workflow, the job and the output directory.
set -euo pipefail

page_size=100
api=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues

# The token goes through a file, where other processes cannot read it from the command line.
headers=$(mktemp)
trap 'rm -f "$headers"' EXIT
echo "Authorization: Bearer $INPUT_TOKEN" > "$headers"

request() {
  curl --fail --silent --show-error --header "@$headers" \
    --header "Accept: application/vnd.github+json" --header "Content-Type: application/json" "$@"
}

own_comment() {
  local page=1 comments found
  while true; do
    comments=$(request "$api/$PULL_REQUEST/comments?per_page=$page_size&page=$page") || return
    found=$(jq -r --arg author "$INPUT_AUTHOR" --arg marker "$marker" \
      'first(.[] | select(.user.login == $author and (.body | startswith($marker))) | .id)' \
      <<< "$comments") || return
    if [ -n "$found" ] || [ "$(jq length <<< "$comments")" -lt "$page_size" ]; then
      echo "$found"
      return
    fi
    page=$((page + 1))
  done
}

key=$(jq -rn '$ARGS.positional | map(@uri) | join("/")' \
  --args "$GITHUB_WORKFLOW" "$GITHUB_JOB" "$INPUT_OUT")
marker="<!-- tf2argo $key -->"
id=$(own_comment)

# An earlier review must not stand as if it were about this commit.
text=$(cat "$REVIEW")
text=${text:-"tf2argo could not compare \`$INPUT_OUT\` at this commit. The job's log says why."}

printf '%s\n%s\n' "$marker" "$text" | jq --raw-input --slurp '{body: .}' |
  if [ -n "$id" ]; then
    request --request PATCH --data-binary @- "$api/comments/$id"
  else
    request --request POST --data-binary @- "$api/$PULL_REQUEST/comments"
  fi > /dev/null
