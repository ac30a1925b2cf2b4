#!/bin/sh
# Runs the release that belongs to this checkout. The first run downloads it.
set -eu

top=$(dirname "$0")/..
version=$("$top/packaging/version.sh")
directory=$top/target/released-$version

if [ ! -x "$directory/tf2argo" ]; then
  # Within a hook, git's variables point at the repository that is being committed to.
  repository=${TF2ARGO_URL:-$(git config --file "$top/.git/config" remote.origin.url)}
  case $repository in
    http://* | https://*) ;;
    *)
      echo "error: releases cannot be downloaded from $repository" >&2
      echo "Set TF2ARGO_URL to its https URL, or use the hook tf2argo-check-installed." >&2
      exit 2
      ;;
  esac
  PATH=$directory:$PATH "$top/packaging/install.sh" "$repository" "$version" "$directory"
fi
exec "$directory/tf2argo" "$@"
