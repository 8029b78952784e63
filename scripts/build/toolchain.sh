#!/usr/bin/env bash
# Runs a command with a Rust toolchain for ARM Linux, or for WebAssembly together with Binaryen. Missing tools are
# installed from conda-forge into target/toolchain.
# usage: toolchain.sh TARGET COMMAND...
set -euo pipefail
targets=(wasm32-unknown-unknown aarch64-unknown-linux-gnu)
# The compiler and its libraries for other targets must have the same version.
packages=(rust "${targets[@]/#/rust-std-}")
toolchain=$(cd "$(dirname "$0")/../.." && pwd)/target/toolchain
export CARGO_BUILD_TARGET=$1
shift
is_complete() {
    [[ -d $(rustc --print target-libdir --target "$CARGO_BUILD_TARGET") ]] || return
    [[ $CARGO_BUILD_TARGET != wasm* ]] || command -v wasm-opt >/dev/null
}
if ! is_complete; then
    PATH=$toolchain/bin:$PATH
    if ! is_complete && command -v micromamba >/dev/null; then
        micromamba create -q -y -p "$toolchain" -c conda-forge "${packages[@]/%/=1.94.0}" binaryen >&2
        hash -r
    fi
    if ! is_complete; then
        echo "error: install micromamba, or else run 'rustup target add $CARGO_BUILD_TARGET'; WebAssembly also needs Binaryen" >&2
        exit 1
    fi
fi
# Either variable would override the flags below.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
export CARGO_TARGET_DIR=${toolchain%/*}/cross
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS='-C target-feature=+simd128 -C link-arg=-zstack-size=4194304'
exec "$@"
