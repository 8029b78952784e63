#!/usr/bin/env bash
# Plays a match as shards with GNU parallel, and reports on them together. Run it again to resume.
usage='usage: spread.sh FOLDER SHARDS [PARALLEL_OPTION...] -- MATCH_ARGUMENT...
  scripts/spread.sh results 8 --jobs 2 -- --game onitama --games 1000
  scripts/spread.sh results 8 --sshlogin 4/alpha,4/beta -- --game onitama --games 1000
KYUDO names the binary, which every host must have at the same place; the default is kyudo on the PATH.'
set -euo pipefail
[[ $# -ge 3 && $2 =~ ^[1-9][0-9]*$ && " $* " == *" -- "* ]] || { echo "$usage" >&2; exit 2; }
command -v parallel >/dev/null || { echo 'GNU parallel is missing: apt-get install parallel' >&2; exit 1; }
folder=$1 shards=$2 kyudo=${KYUDO:-kyudo} options=()
shift 2
while [[ $1 != -- ]]; do
    options+=("$1")
    shift
done
shift

mkdir -p -- "$folder"
files=()
for ((shard = 1; shard <= shards; shard++)); do
    files+=("$folder/$shard-of-$shards.pgn")
    touch -- "${files[-1]}"
done
# On another host, a shard's file goes there before it is played and comes back afterwards.
[[ " ${options[*]}" =~ \ (-S|--sshlogin|--slf) ]] && options+=(--transferfile '{}' --return '{}' --cleanup --workdir ...)
# Quoted like this, no argument can be taken for shell code or for one of parallel's {} strings.
command=$(printf '%q ' "$kyudo" match "$@")
parallel "${options[@]}" --halt soon,fail=1 "$command --json --resume --shard {#}/$shards --pgn {} >/dev/null" ::: "${files[@]}"
"$kyudo" report -- "${files[@]}"
