#!/bin/sh
# Installs a released tf2argo, once its checksum is right.
#
# usage: install.sh REPOSITORY_URL [VERSION [DIRECTORY]]
#   VERSION    such as 0.1.0, or `latest` (the default)
#   DIRECTORY  where the program goes (default: ~/.local/bin)
set -eu

fail() {
  echo "error: $*" >&2
  exit 1
}

download() {
  curl --fail --silent --show-error --location --retry 3 --output "$scratch/$1" "$release/$1" ||
    fail "cannot download $release/$1"
}

checksum() {
  if command -v sha256sum > /dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

[ -n "${1:-}" ] || fail "usage: install.sh REPOSITORY_URL [VERSION [DIRECTORY]]"
repository=${1%/}
repository=${repository%.git}
version=${2:-latest}
directory=${3:-$HOME/.local/bin}

program=tf2argo
case "$(uname -s) $(uname -m)" in
  "Linux x86_64") ending=x86_64-unknown-linux-musl.tar.gz ;;
  "Linux aarch64") ending=aarch64-unknown-linux-musl.tar.gz ;;
  "Darwin x86_64") ending=x86_64-apple-darwin.tar.gz ;;
  "Darwin arm64") ending=aarch64-apple-darwin.tar.gz ;;
  MINGW*x86_64 | MSYS*x86_64) ending=x86_64-pc-windows-msvc.zip program=tf2argo.exe ;;
  *) fail "no release is built for $(uname -sm); use: cargo install --locked --git $repository tf2argo" ;;
esac

case $version in
  latest) release=$repository/releases/latest/download ;;
  *) release=$repository/releases/download/v${version#v} ;;
esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

download SHA256SUMS
entry=$(grep -E "^[0-9a-f]{64}  tf2argo-v[^/ ]+-$ending\$" "$scratch/SHA256SUMS") ||
  fail "$release/SHA256SUMS lists no archive that ends in $ending"
archive=${entry##* }
download "$archive"
[ "$(checksum < "$scratch/$archive")" = "${entry%% *}" ] ||
  fail "the checksum of $archive is not the one in SHA256SUMS; nothing was installed"

case $archive in
  *.zip) unzip -q "$scratch/$archive" -d "$scratch" ;;
  *) tar -xzf "$scratch/$archive" -C "$scratch" ;;
esac
name=${archive%.zip}
name=${name%.tar.gz}

# The last step is a rename, so that nobody runs half a file.
mkdir -p "$directory"
cp "$scratch/$name/$program" "$directory/.$program.$$"
mv -f "$directory/.$program.$$" "$directory/$program"
echo "Installed $name as $directory/$program." >&2
case ":$PATH:" in
  *":$directory:"*) ;;
  *) echo "Add $directory to PATH to run it by name." >&2 ;;
esac
