#!/usr/bin/env bash
# The quick check before a commit. .ci/run is the full check.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo fmt --check --all
cargo clippy --all-targets -- -D warnings
cargo test
