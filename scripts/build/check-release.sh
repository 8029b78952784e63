#!/usr/bin/env bash
# Installs each package in dist/ into an empty folder and plays both games with it. All must give the same `bench`.
# It needs Debian's qemu-user, and what install-browser.sh and wine.sh install.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd) scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
enter() { mkdir "$scratch/$1" && cd "$scratch/$1" && echo "== $1"; }

if [[ -n $(git -C "$root" status --porcelain) ]]; then
    echo "error: commit first, since one install is from the repository" >&2
    exit 1
fi

enter x86_64
tar -xzf "$root"/dist/*-x86_64-linux.tar.gz
referee=$PWD/kyudo
bench() { echo bench | "$@" | tail -1 | cut -d' ' -f1; }
nodes=$(bench "$referee")

try() {
    for variant in amazons onitama; do
        "$referee" match --game $variant --games 1 --nodes 2000 --engine "cmd=$1" "${@:2}" --engine name=referee \
            --pgn $variant.pgn >/dev/null
        grep -q 'Termination "normal"' $variant.pgn
    done
    local arguments=("${@:2}")
    [[ $(bench "$1" "${arguments[@]#arg=}") == "$nodes" ]] || { echo "error: its bench differs" >&2 && exit 1; }
}
try "$referee"

enter aarch64
tar -xzf "$root"/dist/*-aarch64-linux.tar.gz
try qemu-aarch64 arg=-L arg=/usr/aarch64-linux-gnu arg=./kyudo

enter windows
python3 -m zipfile -e "$root"/dist/*-windows.zip .
try "$root/scripts/build/wine.sh" arg=wine arg=./kyudo.exe
(cd "$root" && scripts/build/wine.sh cargo test --locked --lib --test cli)

enter npm
npm install --silent --prefix . "$root"/dist/*.tgz
try node_modules/.bin/kyudo

try_python() {
    python3 -m venv venv
    venv/bin/pip install -q "$1"
    venv/bin/python "$root/examples/selfplay.py" | "$referee" report --json - | grep -q '"games":2'
    try venv/bin/kyudo
}
enter wheel
try_python "$root"/dist/*.whl
enter git
try_python "git+file://$root#subdirectory=bindings/python"

enter crate
tar -xzf "$root"/dist/*.crate --strip-components 1
cargo install -q --locked --path . --root .
try bin/kyudo

enter site
cp -r "$root/dist/site" board
export SITE=$PWD/board KYUDO=$referee
node --test "$root/tests/browser/site.test.js"
BROWSER=firefox-esr npm test --silent --prefix "$root/tests/browser"
echo "All play both games, and bench has $nodes nodes."
