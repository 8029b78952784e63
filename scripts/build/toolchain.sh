#!/usr/bin/env bash
# Runs a command with a Rust toolchain for another target. WebAssembly's comes with Binaryen. Missing tools are
# installed from conda-forge into target/toolchain.
# usage: toolchain.sh TARGET COMMAND...
set -euo pipefail
targets=(wasm32-unknown-unknown aarch64-unknown-linux-gnu x86_64-pc-windows-msvc aarch64-apple-darwin)
# The compiler and its libraries for other targets must have the same version.
packages=(rust rust-src "${targets[@]/#/rust-std-}")
toolchain=$(cd "$(dirname "$0")/../.." && pwd)/target/toolchain
export CARGO_BUILD_TARGET=$1
shift
has_library() { [[ -d $(rustc --print target-libdir --target "$CARGO_BUILD_TARGET") ]]; }
# conda-forge has no standard library for MinGW, so that one is built from its source.
can_build_library() { [[ $CARGO_BUILD_TARGET == *-windows-gnu && -d $(rustc --print sysroot)/lib/rustlib/src ]]; }
is_complete() {
    has_library || can_build_library || return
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
has_library || export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind
# Either variable would override the flags below.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
export CARGO_TARGET_DIR=${toolchain%/*}/cross
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS='-C target-feature=+simd128 -C link-arg=-zstack-size=4194304'
exec "$@"
