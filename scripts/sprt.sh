#!/usr/bin/env bash
# Runs an SPRT of the working tree against a git revision. Add --pgn FILE --resume to be able to resume it.
set -euo pipefail
[[ $# -ge 1 ]] || { echo 'usage: sprt.sh REVISION [MATCH_ARGUMENT...], as in: sprt.sh main --game onitama' >&2; exit 2; }
root=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
revision=$(git -C "$root" rev-parse --short --verify --end-of-options "$1^{commit}")
shift

work=$root/target/sprt
if [[ ! -x $work/$revision ]]; then
    rm -rf "$work/source"
    mkdir -p "$work/source"
    git -C "$root" archive "$revision" | tar -x --touch -C "$work/source"
    cargo build --release --manifest-path "$work/source/Cargo.toml" --target-dir "$work/build"
    cp "$work/build/release/kyudo" "$work/$revision"
fi
cargo build --release --manifest-path "$root/Cargo.toml" --target-dir "$root/target"
# Play with a copy, so that a rebuild during the test does not change the engine.
install "$root/target/release/kyudo" "$work/working-tree"

[[ " $* " == *" --sprt"* ]] || set -- "$@" --sprt
exec "$work/working-tree" match --engine name=working-tree --engine "cmd=$work/$revision" "$@"
