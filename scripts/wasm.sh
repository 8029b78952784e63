#!/usr/bin/env bash
# Builds the two modules of bindings/wasm. There is no debug build, whose frames would not fit the stack of Chromium's
# workers. QUICK=1 halves the time: the plain module then stands in for the relaxed one.
set -euo pipefail
cd "$(dirname "$0")/.."
target=wasm32-unknown-unknown
# Unlike the native program, the module is smaller and faster for this.
export CARGO_PROFILE_RELEASE_LTO=fat CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1

build() {
    local module=$1 features=$2
    # Chromium runs long loops more slowly when they are unrolled.
    scripts/build/toolchain.sh $target cargo build --locked --release -p kyudo-wasm \
        --config "target.$target.rustflags=['-Ctarget-feature=$features','-Cllvm-args=-unroll-threshold=120']"
    # Asyncify slows every function that may lead to a pause. A panic never does, though it calls a hook that might.
    scripts/build/toolchain.sh $target wasm-opt target/cross/$target/release/kyudo_wasm.wasm -o "bindings/wasm/$module" \
        --asyncify --pass-arg=asyncify-imports@host.wait \
        --pass-arg='asyncify-removelist@*panicking*,*handle_alloc_error*' -O3
}

build kyudo.wasm +simd128
if [[ ${QUICK:-} ]]; then
    cp bindings/wasm/kyudo{,-relaxed}.wasm
else
    build kyudo-relaxed.wasm +simd128,+relaxed-simd
fi
