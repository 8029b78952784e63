#!/usr/bin/env bash
# Fuzzes each parser in turn with cargo-fuzz, with a memory limit of 512 MiB.
# usage: fuzz.sh [SECONDS [TARGET...]], by default ten minutes for every target.
# An input that fails is left in target/fuzz/finds. Once it is fixed, add it to tests/fuzz/seeds.
set -euo pipefail
cd "$(dirname "$0")/.."
command -v cargo-fuzz >/dev/null || cargo install cargo-fuzz --locked
# The workspace's link-time optimisation is slow with instrumented code, and can make it fail to link.
export CARGO_PROFILE_RELEASE_LTO=false
seconds=${1:-600} targets=("${@:2}")
((${#targets[@]})) || mapfile -t targets < <(cargo fuzz list --fuzz-dir tests/fuzz)
for target in "${targets[@]}"; do
    mkdir -p "target/fuzz/corpus/$target" target/fuzz/finds
    # Without a sanitizer, stable Rust is enough. Overflow checks and debug assertions are on.
    cargo fuzz run --fuzz-dir tests/fuzz --target-dir target/fuzz --sanitizer none --codegen-units 16 "$target" \
        "target/fuzz/corpus/$target" "tests/fuzz/seeds/$target" -- -max_total_time="$seconds" -rss_limit_mb=512 \
        -timeout=10 -artifact_prefix="target/fuzz/finds/$target-" -verbosity=0 -print_final_stats=1
done
