#!/usr/bin/env bash
# Checks that the library alone compiles for WebAssembly. Without that target, it takes a toolchain from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."
target=wasm32-unknown-unknown
if [[ ! -d $(rustc --print target-libdir --target $target) ]]; then
    if command -v micromamba >/dev/null; then
        toolchain=$PWD/target/wasm-toolchain
        [[ -x $toolchain/bin/cargo ]] || micromamba create -q -y -p "$toolchain" -c conda-forge rust rust-std-$target
        PATH=$toolchain/bin:$PATH
    else
        rustup target add $target
    fi
fi
cargo build --locked --no-default-features --target $target --target-dir target/wasm --config profile.dev.opt-level=0
