#!/usr/bin/env bash
# Fuzzes every parser for SECONDS (600 by default), all at once, and then sends 100,000 random commands.
# The test build checks for overflow. A hang ends in a timeout.
set -euo pipefail
cd "$(dirname "$0")/.."
export FUZZ_SECONDS=${1:-600} FUZZ_SEED=${FUZZ_SEED:-$RANDOM} STRESS_COMMANDS=${STRESS_COMMANDS:-100000}
echo "FUZZ_SEED=$FUZZ_SEED"
cargo test --no-run
timeout $((FUZZ_SECONDS + 120)) cargo test --lib fuzz:: -- --test-threads 8 --nocapture
cargo test --test cli stress::
