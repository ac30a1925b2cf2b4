#!/bin/sh
# Makes one archive of a release. install.sh and `cargo binstall` rely on its name and layout.
#
# usage: pack.sh PROGRAM TARGET DIRECTORY
set -eu

program=$1
target=$2
top=$(dirname "$0")/..
name=tf2argo-v$("$top/packaging/version.sh")-$target
content=$3/$name

mkdir -p "$content/completions"
cp "$program" "$top/README.md" "$top/LICENSE" "$content"
"$program" man > "$content/tf2argo.1"
for shell in bash fish powershell zsh; do
  "$program" completions "$shell" > "$content/completions/tf2argo.$shell"
done

cd "$3"
case $target in
  *windows*) 7z a "$name.zip" "$name" ;;
  *) tar -czf "$name.tar.gz" "$name" ;;
esac
rm -r "$name"
