#!/usr/bin/env bash
# Builds the two modules of bindings/wasm: one with plain SIMD and one with relaxed SIMD. QUICK=1 builds only the
# first and uses it for both. There is no debug build, because it would overflow the stack of a Chromium worker.
set -euo pipefail
cd "$(dirname "$0")/.."
target=wasm32-unknown-unknown
# Fat LTO makes the module smaller and faster, although it does not help the native binary.
export CARGO_PROFILE_RELEASE_LTO=fat CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1

build() {
    local module=$1 features=$2
    # Chromium runs long loops more slowly when they are unrolled.
    scripts/build/toolchain.sh $target cargo build --locked --release -p kyudo-wasm \
        --config "target.$target.rustflags=['-Ctarget-feature=$features','-Cllvm-args=-unroll-threshold=120']"
    # Asyncify slows every function that can reach host.wait. Panics seem to, through their hook, so they are excluded.
    scripts/build/toolchain.sh $target wasm-opt target/cross/$target/release/kyudo_wasm.wasm \
        -o "bindings/wasm/$module" --asyncify --pass-arg=asyncify-imports@host.wait \
        --pass-arg='asyncify-removelist@*panicking*,*handle_alloc_error*' -O3
}

build kyudo.wasm +simd128
if [[ ${QUICK:-} ]]; then
    cp bindings/wasm/kyudo{,-relaxed}.wasm
else
    build kyudo-relaxed.wasm +simd128,+relaxed-simd
fi
