#!/usr/bin/env bash
# Plays 10x10 Amazons against the Fairy-Stockfish that npm packages, which gets ten times the time.
# Further arguments go to kyudo match.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
package=$root/target/peers/node_modules/fairy-stockfish-nnue.wasm
[[ -d $package ]] || npm install --silent --prefix "$root/target/peers" fairy-stockfish-nnue.wasm@1.1.11
cargo build --release --manifest-path "$root/Cargo.toml" --target-dir "$root/target"

# If Node has fetch, Fairy-Stockfish's loader assumes that it runs in a browser.
exec "$root/target/release/kyudo" match --game amazons --timemargin 2000 \
    --engine name=kyudo movetime=10 \
    --engine name=Fairy-Stockfish cmd=node arg=--no-experimental-fetch arg=uci.js "dir=$package" movetime=100 "$@"
