#!/usr/bin/env bash
# Runs the randomised tests at full length. It checks a million Onitama proofs, 100,000 Amazons proofs and 100,000
# Amazons endings against brute force, and sends the engine 100,000 random commands.
# usage: sweep.sh [SEED]
set -euo pipefail
cd "$(dirname "$0")/.."
export SWEEP_SEED=${1:-$RANDOM}
echo "seed $SWEEP_SEED"
SWEEP_CLAIMS=1000000 cargo test --lib onitama_claims -- --nocapture
SWEEP_CLAIMS=100000 cargo test --lib amazons_claims -- --nocapture
SOLVER_POSITIONS=100000 cargo test --lib regions_agree_with_brute_force -- --nocapture
STRESS_COMMANDS=100000 cargo test --test cli stress::
