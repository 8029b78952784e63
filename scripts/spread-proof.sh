#!/usr/bin/env bash
# Works on a proof as shards with GNU parallel, and then finishes it here. Run it again to resume.
usage='usage: spread-proof.sh FOLDER SHARDS [PARALLEL_OPTION...] -- SOLVE_ARGUMENT...
  scripts/spread-proof.sh 6x6 64 --sshlogin alpha,beta -- startpos --game amazons6
KYUDO names the binary, which every host must have at the same place; the default is kyudo on the PATH.'
set -euo pipefail
[[ $# -ge 3 && $2 =~ ^[1-9][0-9]*$ && " $* " == *" -- "* ]] || { echo "$usage" >&2; exit 2; }
command -v parallel >/dev/null || { echo 'GNU parallel is missing: apt-get install parallel' >&2; exit 1; }
# A shard uses all of its host's cores, so each host runs one at a time.
folder=$1 shards=$2 kyudo=${KYUDO:-kyudo} options=(--jobs 1)
shift 2
while [[ $1 != -- ]]; do
    options+=("$1")
    shift
done
shift

mkdir -p -- "$folder"
folder=$(cd -- "$folder" && pwd)
# parallel would read these characters as its {} strings, and rsync as patterns.
[[ $folder != *[][{}*?]* ]] || { echo "the path $folder must not have any of [ ] { } * ?" >&2; exit 2; }

# A remote host works in a scratch copy of the folder. Only its new files are copied back, because its copies of the
# other files may be out of date by then.
copied=$(dirname -- "$folder")/./$(basename -- "$folder")
if [[ " ${options[*]}" =~ \ (-S|--sshlogin|--slf) ]]; then
    options+=(--transferfile "$copied" --return "$copied" --workdir ... --cleanup --rsync-opts '-rlzR --ignore-existing')
fi
command="at=./$(printf %q "${folder##*/}"); "
command+="[ \"\$PARALLEL_SSHLOGIN\" = : ] && cd $(printf %q "$PWD") && at=$(printf %q "$folder"); "
command+="$(printf '%q ' "$kyudo" solve "$@")--dir \"\$at\" --shard {}/$shards >/dev/null"
seq "$shards" | parallel "${options[@]}" --line-buffer --halt soon,fail=1 "$command"
"$kyudo" solve "$@" --dir "$folder"
