#!/bin/sh
# Prints the version of this checkout. It needs no Rust.
set -eu
sed -n 's/^version = "\(.*\)".*/\1/p' "$(dirname "$0")/../Cargo.toml" | head -n 1
