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

# Statistics are computed over all shards, so their flags go to the report.
match=() report=() anchor=() inputs=()
while (($#)); do
    case $1 in
    --json | --sprt=*) report+=("$1") ;;
    --anchor=*) anchor=("$1") ;;
    --anchor)
        anchor=("--anchor=${2:?$1 needs NAME=ELO}")
        shift
        ;;
    --accept-changes) report+=("$1") match+=("$1") ;;
    --sprt)
        report+=("$1")
        while [[ $# -gt 1 && $2 != -* ]]; do
            report+=("$2")
            shift
        done
        ;;
    --openings=* | --weights=*) set -- "" "${1%%=*}" "${1#*=}" "${@:2}" ;;
    --openings | --weights)
        inputs+=("${1#--}" "${2:?$1 needs a file}")
        shift
        ;;
    *) match+=("$1") ;;
    esac
    shift
done
"$kyudo" report "${report[@]}" -- /dev/null >/dev/null

mkdir -p -- "$folder"
folder=$(cd -- "$folder" && pwd)
# parallel would read these characters as its {} strings, and rsync as patterns.
[[ $folder != *[][{}*?]* ]] || { echo "the path $folder must not have any of [ ] { } * ?" >&2; exit 2; }
files=()
for ((shard = 1; shard <= shards; shard++)); do
    files+=("$folder/$shard-of-$shards.pgn")
    touch -- "${files[-1]}"
done

# A remote host plays in a scratch folder: the input files are copied there, and the shard is copied back. The local
# host plays in the current folder. Quoting with %q keeps arguments from being read as shell code or a {} string.
command="at=.; [ \"\$PARALLEL_SSHLOGIN\" = : ] && cd $(printf %q "$PWD") && at=$(printf %q "$folder"); "
command+=$(printf '%q ' "$kyudo" match "${match[@]}" "${anchor[@]}")
transfers=(--transferfile "$folder/./{/}" --return "$folder/./{/}" --cleanup --workdir ...)
for ((index = 0; index < ${#inputs[@]}; index += 2)); do
    name=${inputs[index]}
    [[ ${inputs[index + 1]} -ef $folder/$name ]] || cp -- "${inputs[index + 1]}" "$folder/$name"
    command+="--$name \"\$at\"/$name "
    transfers+=(--transferfile "$folder/./$name")
done
[[ " ${options[*]}" =~ \ (-S|--sshlogin|--slf) ]] && options+=("${transfers[@]}")
command+="--json --resume --shard {#}/$shards --pgn \"\$at\"/{/} >/dev/null"
printf '%s\0' "${files[@]}" | parallel "${options[@]}" --null --halt soon,fail=1 "$command"
"$kyudo" report "${report[@]}" "${anchor[@]}" -- "${files[@]}"
